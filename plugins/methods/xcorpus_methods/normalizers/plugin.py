"""The four normalisers of Schuller et al., and two for speakers with an uneven mix of emotions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import xcorpus
from xcorpus import Floats, Ids, Method, Normalizer, Use, XcError, hookimpl


class _InPlace(Normalizer):
    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        import numpy as np

        return self.overwrite(np.array(features, np.float32), speakers, corpora)


@dataclass
class _BySpeaker(_InPlace):
    shrinkage: float = 4.0

    def __post_init__(self) -> None:
        if self.shrinkage < 0:
            raise XcError(f"{self.name}.shrinkage must be 0 or more, not {self.shrinkage}.")

    def overwrite(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        from xcorpus_methods.normalizers import z_scores

        return z_scores.per_speaker(features, speakers, corpora, self.shrinkage)


@dataclass
class PerSpeaker(_BySpeaker):
    """Z-scores within each speaker, with statistics shrunk towards the corpus's.

    A speaker's own mean and variance have weight n / (n + `shrinkage`), since those of a few clips
    say more about the clips than about the speaker. 0 gives the papers' plain z-score.
    """

    name = "speaker"
    per_speaker = True

    statistics: Literal["all", "task"] = "all"
    one_emotion: Literal["stop", "flag"] = "stop"

    def describe_use(self, use: Use) -> str:
        return f"z-scored per speaker, with statistics from {_clips(self)}{_shrunk(self.shrinkage)}"


@dataclass
class PerSpeakerThenCorpus(PerSpeaker):
    """Z-scores within each speaker, then within each corpus."""

    name = "speaker-corpus"

    def overwrite(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        from xcorpus_methods.normalizers import z_scores

        return z_scores.per_corpus(super().overwrite(features, speakers, corpora), corpora)

    def describe_use(self, use: Use) -> str:
        return (
            f"{super().describe_use(use)}, and then per corpus, which finds little to change once "
            "every speaker has mean 0 and variance 1"
        )


@dataclass
class Adaptive(PerSpeaker):
    """Like `speaker`, then corrects test speakers for their mix of emotions, however uneven.

    The mix is estimated from the classifier's margins on the unlabelled test clips.
    """

    name = "speaker-adaptive"
    needs_classes = True

    def around(self, inner: Method) -> Method:
        from xcorpus_methods.normalizers.skew_correction import Refining

        return super().around(Refining(inner, self.shrinkage))

    def describe_use(self, use: Use) -> str:
        return (
            f"{super().describe_use(use)}, and test speakers were then corrected for their mix of "
            "classes, as a Gaussian mixture of the classifier's margins estimated it"
        )


@dataclass
class Auto(_BySpeaker):
    """Like `speaker` for speakers whose clips vary in emotion, and like `none` for the others.

    `shrinkage` is that of `speaker`, and also how slowly trust grows with a speaker's clips.
    """

    name = "auto"
    needs_classes = True

    def around(self, inner: Method) -> Method:
        from xcorpus_methods.normalizers.blending import Blending

        return Blending(self, inner, self.shrinkage)

    def describe_use(self, use: Use) -> str:
        return (
            f"z-scored per speaker{_shrunk(self.shrinkage)} for one classifier and with the "
            "training side's statistics for another, and the two classifiers' margins were blended "
            "by how much each test speaker's margins varied"
        )


@dataclass
class PerCorpus(_InPlace):
    """Z-scores within each corpus."""

    name = "corpus"
    statistics: Literal["all", "task"] = "all"

    def overwrite(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        from xcorpus_methods.normalizers import z_scores

        return z_scores.per_corpus(features, corpora)

    def describe_use(self, use: Use) -> str:
        return f"z-scored per corpus, with statistics from {_clips(self)}"


@dataclass
class Unnormalized(_InPlace):
    """Scales by the training side's statistics, and uses none of the test side's."""

    name = "none"
    standardizes = False
    uses_test_audio = False
    statistics: Literal["all", "task"] = "all"

    def overwrite(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        return features

    def around(self, inner: Method) -> Method:
        return xcorpus.Normalized(None, inner)  # which spares a copy of the features

    def describe_use(self, use: Use) -> str:
        return f"z-scored with the training side's statistics only, taken from {_clips(self)}"


@hookimpl
def xcorpus_normalizers() -> list[Normalizer]:
    return [PerSpeaker(), PerCorpus(), PerSpeakerThenCorpus(), Unnormalized(), Adaptive(), Auto()]


def _clips(normalizer: Normalizer) -> str:
    return "clips of the task's classes" if normalizer.statistics == "task" else "all clips"


def _shrunk(shrinkage: float) -> str:
    return bool(shrinkage) * (
        " (shrunk towards the corpus's, with the weight "
        f"n / (n + {shrinkage:g}) on those of a speaker with n clips)"
    )
