"""The four normalisers of Schuller et al., and one for speakers who mostly show one emotion."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from xcorpus import Floats, Ids, Normalizer, Side, XcError, hookimpl

if TYPE_CHECKING:
    from xcorpus import Guide


@dataclass
class PerSpeaker(Normalizer):
    """Z-scores within each speaker, with statistics shrunk towards the corpus's.

    A speaker's own mean and variance have weight n / (n + `shrinkage`), since those of a few clips
    say more about the clips than about the speaker. 0 gives the papers' plain z-score.
    """

    name = "speaker"
    per_speaker = True
    shrinkage: float = 4.0
    statistics: Literal["all", "task"] = "all"
    one_emotion: Literal["stop", "flag"] = "stop"

    def __post_init__(self) -> None:
        if self.shrinkage < 0:
            raise XcError(f"{self.name}.shrinkage must be 0 or more, not {self.shrinkage}.")

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        from xcorpus_methods import z_scores

        return z_scores.per_speaker(features, speakers, corpora, self.shrinkage)


@dataclass
class PerSpeakerThenCorpus(PerSpeaker):
    """Z-scores within each speaker, then within each corpus."""

    name = "speaker-corpus"

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        from xcorpus_methods import z_scores

        first = super().normalize(features, speakers, corpora)
        return z_scores.per_corpus(first, corpora, out=first)


@dataclass
class Adaptive(PerSpeaker):
    """Like `speaker`, then corrects test speakers for their mix of emotions, however uneven.

    The mix is estimated from the classifier's margins on the unlabelled test clips.
    """

    name = "speaker-adaptive"

    def refine(self, test: Side, guide: Guide) -> Floats:
        from xcorpus_methods import skew_correction

        return skew_correction.corrected(test, guide, self.shrinkage)


@dataclass
class PerCorpus(Normalizer):
    """Z-scores within each corpus."""

    name = "corpus"
    statistics: Literal["all", "task"] = "all"

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        from xcorpus_methods import z_scores

        return z_scores.per_corpus(features, corpora)


@dataclass
class Unnormalized(Normalizer):
    """Scales by the training side's statistics, and uses none of the test side's."""

    name = "none"
    standardizes = False
    statistics: Literal["all", "task"] = "all"

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        return features


@hookimpl
def xcorpus_normalizers() -> list[Normalizer]:
    return [PerSpeaker(), PerCorpus(), PerSpeakerThenCorpus(), Unnormalized(), Adaptive()]
