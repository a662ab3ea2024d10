"""The feature sets `w2v-bert` and `whisper`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from xcorpus import FeatureExtractor, hookimpl
from xcorpus_encoders.pretrained import OnnxEncoder

if TYPE_CHECKING:
    from xcorpus_encoders.network import Network

_BERT_WITH_SILENCE, _BERT_WITHOUT = "1", "2"
_WHISPER_EXACT, _WHISPER_QUICK = "2", "3"
_WHISPER_DEPTHS = 1 / 3, 0.6  # earlier layers know little of emotion, and later ones turn to words


@dataclass
class W2vBert(OnnxEncoder):
    """Early layers of w2v-BERT 2.0, averaged over the speech.

    `model` is a folder, a name on the Hugging Face hub, or NAME@REVISION. The deepest of `layers`
    decides the cost. Their `state` is what the attention heads gather, or the layer's output.
    `exact` multiplies in float32, where the default does in 8 bits. `keep_silence` lets it hear
    digital silence within a clip, which by default is cut out.
    """

    name = "w2v-bert"
    citation = (
        "Seamless Communication et al., Seamless: Multilingual Expressive and Streaming Speech "
        "Translation, arXiv:2312.05187, 2023"
    )
    architectures = ("wav2vec2-bert",)
    ignores_gain = True
    model: str = "facebook/w2v-bert-2.0"
    layers: tuple[int, ...] = (4, 5, 6)
    state: Literal["attention", "output"] = "attention"
    keep_silence: bool = False

    @property
    def recipe(self) -> str:
        return _BERT_WITH_SILENCE if self.keep_silence else _BERT_WITHOUT

    @property
    def cuts_silence(self) -> bool:
        return not self.keep_silence

    def settings_for(self, version: str) -> Mapping[str, Any]:
        kept = version.startswith(f"{_BERT_WITH_SILENCE}+")
        return {**super().settings_for(version), "keep_silence": kept}

    def network(self) -> Network:
        from xcorpus_encoders.w2v_bert import W2vBertNetwork

        return W2vBertNetwork(self.checkpoint, self.state == "attention")

    def names(self) -> list[str]:
        return self._names("attention" if self.state == "attention" else "layer")


@dataclass
class Whisper(OnnxEncoder):
    """The middle layers of Whisper's encoder, averaged over the speech.

    `model` is a folder, a name on the Hugging Face hub, or NAME@REVISION. Without `layers`, they
    follow from its depth. `exact` gives every layer in float32, where the default multiplies in 8
    bits and standardises each layer's mean.
    """

    name = "whisper"
    citation = (
        "Radford, Kim, Xu, Brockman, McLeavey and Sutskever, Robust Speech Recognition via "
        "Large-Scale Weak Supervision, ICML 2023"
    )
    architectures = ("whisper",)

    @property
    def recipe(self) -> str:
        return _WHISPER_EXACT if self.exact else _WHISPER_QUICK

    @property
    def standardizes(self) -> bool:
        return not self.exact

    def settings_for(self, version: str) -> Mapping[str, Any]:
        return {**super().settings_for(version), "exact": version.startswith(f"{_WHISPER_EXACT}+")}

    def states(self) -> Sequence[int]:
        if self.layers:
            return super().states()
        first, last = (max(1, round(depth * self.checkpoint.layers)) for depth in _WHISPER_DEPTHS)
        return range(self.checkpoint.layers + 1) if self.exact else range(first, last + 1)

    def network(self) -> Network:
        from xcorpus_encoders.whisper import WhisperNetwork

        return WhisperNetwork(self.checkpoint)


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [W2vBert(), Whisper()]
