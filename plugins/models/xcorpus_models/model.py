"""What a trained model is."""

import dataclasses
import hashlib
from dataclasses import dataclass

import pandas as pd

import xcorpus
from xcorpus import Components, Experiment, FeatureSet, Method, XcError
from xcorpus_models.calibration import Doubles
from xcorpus_models.head import Head

ALONE_NORMALIZER = "none"


@dataclass(frozen=True)
class FeaturePart:
    """Identifies the features that a model was trained on."""

    name: str
    version: str
    names_digest: str


@dataclass(frozen=True)
class TrainingCorpus:
    """A corpus that a model was trained on."""

    name: str
    clips: int
    speakers: int
    licence: str
    citation: str


@dataclass(frozen=True)
class Score:
    """UAR on held-out clips: of a corpus left out whole, or of speakers left out."""

    head: str
    held_out: str
    cross_corpus: bool
    uar: float
    uar_low: float | None
    uar_high: float | None


@dataclass(frozen=True)
class Card:
    """All of a model but its arrays."""

    xcorpus: str
    classes: tuple[str, ...]
    features: tuple[FeaturePart, ...]
    method: Experiment
    """The flags and settings of `xc train`, without the corpora's paths."""
    corpora: tuple[TrainingCorpus, ...]
    scores: tuple[Score, ...]


@dataclass(frozen=True)
class Model:
    """A classifier for clips `alone`, and unless trained with `--norm none`, one for `grouped`."""

    card: Card
    heads: dict[str, Head]
    manners: Doubles
    """See `explanation.typical_manners`."""

    def scores(self) -> pd.DataFrame:
        """Give the held-out scores as a table."""
        return pd.DataFrame(self.card.scores)

    def components(self) -> tuple[FeatureSet, dict[str, Method]]:
        """Look up the features and each head's method, or say why the model cannot be used."""
        try:
            for part in self.card.features:
                xcorpus.plugins().get("features", part.name)
            components = Components(self.card.method.settings)
            features = xcorpus.feature_set(self.card.method.features[0], components)
            methods = methods_of(self.card.method, features, components)
        except XcError as error:
            raise XcError(f"This model needs a plugin that is not usable here. {error}") from error
        for then, now in zip(self.card.features, describe(features), strict=True):
            if then != now:
                raise XcError(
                    f"The feature set '{now.name}' has changed since this model was trained: it "
                    f"was version {then.version} and is {now.version}. Train the model again, or "
                    f"install what it was trained with (xcorpus {self.card.xcorpus})."
                )
        return features, methods


def methods_of(
    experiment: Experiment, features: FeatureSet, components: Components
) -> dict[str, Method]:
    """Give the method of each head. The one for clips alone uses no other test clip."""
    unadapted = dataclasses.replace(experiment, adapt=None)
    methods = {"alone": xcorpus.method_of(unadapted, features, ALONE_NORMALIZER, components)}
    if experiment.adapt or experiment.normalizers[0] != ALONE_NORMALIZER:
        normalizer = experiment.normalizers[0]
        methods["grouped"] = xcorpus.method_of(experiment, features, normalizer, components)
    return methods


def describe(features: FeatureSet) -> tuple[FeaturePart, ...]:
    """Identify each part of a feature set."""
    return tuple(
        FeaturePart(
            part.name, part.version, hashlib.sha256("\n".join(part.names()).encode()).hexdigest()
        )
        for part in features.parts
    )
