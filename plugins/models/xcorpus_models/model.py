"""What a trained model is."""

import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

import xcorpus
from xcorpus import Components, Doubles, Experiment, FeatureSet, FittedMethod, Pipeline, XcError
from xcorpus_models.levelling import levelled
from xcorpus_models.teaching.taught import Taught, Teaching
from xcorpus_models.usual_voice.judging import UsualVoice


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
    groups_all: bool = True
    """Whether, as in `xc run`, clips without speech and speakers with one clip are grouped too."""
    usual_novelty: float | None = None
    """Above this, confidence falls. See `calibration.novelty`."""
    expect: str = ""
    """A line that `xc predict` prints."""
    scale: tuple[float, float] | None = None
    """Of a model that rates. Its `classes` are then dimensions, and each score is one's CCC."""
    level: float | None = None
    """The RMS to which it brings every clip, so that its features know nothing of the gain."""
    priors: str | dict[str, float] = "equal"
    """The default of `--priors`."""
    most_novelty: float | None = None
    """Above this, a clip is too unlike the training speech to get an answer."""
    notice: str = ""
    """What the licences of its sources ask to be kept with it."""
    teaching: Teaching | None = None

    def at_chance(self) -> bool:
        """Whether no held-out score is clearly above chance."""
        return 0 < len(self._doubtful()) == len(self.scores)

    def warnings(self) -> list[str]:
        """Say plainly which held-out scores may be no better than chance."""
        chance = "0" if self.scale else f"{1 / len(self.classes):.0%}"
        if self.at_chance():
            best = max(score.uar for score in self.scores)
            return [
                f"This model may be no better than chance ({chance}): its best held-out score is "
                f"{best:{'.2f' if self.scale else '.0%'}}, and no 95% interval lies above chance. "
                "Do not rely on its answers. Check the labels, or train it on more speakers or "
                "with other --features."
            ]
        places = [
            s.held_out if self.scale else f"held-out {s.held_out} ({s.head})"
            for s in self._doubtful()
        ]
        doubt = f"This model may be no better than chance ({chance}) for {', '.join(places)}."
        return [doubt] if places else []

    def _doubtful(self) -> list[Score]:
        if self.teaching:  # the scores are its parent's
            return []
        chance = 0 if self.scale else 1 / len(self.classes)
        return [s for s in self.scores if (s.uar if s.uar_low is None else s.uar_low) <= chance]


class Head(NamedTuple):
    """One of a model's classifiers: its `FittedMethod.arrays`, and the factors of `calibration`."""

    arrays: dict[str, Any]
    factors: Doubles


@dataclass(frozen=True)
class Model:
    """A classifier for clips `alone`, and unless trained with `--norm none`, one for `grouped`."""

    card: Card
    heads: dict[str, Head]
    manners: Doubles
    """See `explanation.typical_manners`."""
    usual_voice: UsualVoice | None = None
    """If it has one, that judges a speaker's clips together, and a recording as one speaker."""
    taught: Taught | None = None
    """What `xc teach` has added. The arrays above are then the `parent`'s."""

    @functools.cached_property
    def parent(self) -> "Model":
        """The model as it was before any teaching."""
        if not (teaching := self.card.teaching):
            return self
        classes, priors = teaching.parent_classes, teaching.parent_priors
        card = replace(self.card, classes=classes, priors=priors, teaching=None)
        return replace(self, card=card, taught=None)

    def scores(self) -> pd.DataFrame:
        """Give the held-out scores as a table."""
        table = pd.DataFrame(self.card.scores)
        if self.card.scale:
            return table.rename(
                columns=lambda c: c.replace("uar", "ccc").replace("held_out", "rating")
            )
        return table

    def with_settings(self, settings: dict[str, Any]) -> "Model":
        """Say anew where a feature set's files are. Its version must stay the same."""
        if others := [key for key in settings if not key.endswith(".model")]:
            raise XcError(f"--set {others[0]} would change the features that the model has learnt.")
        method = replace(self.card.method, settings={**self.card.method.settings, **settings})
        return replace(self, card=replace(self.card, method=method))

    def taking(self, settings: Mapping[str, Any] | None) -> tuple["Model", Components]:
        """Apply the settings that are its features', and give the others' components."""
        owners, rest = tuple(f"{part.name}." for part in self.card.features), dict(settings or {})
        moved = {key: rest.pop(key) for key in list(rest) if key.startswith(owners)}
        return self.with_settings(moved) if moved else self, Components(rest)

    def components(self) -> tuple[FeatureSet, dict[str, FittedMethod]]:
        """Look up the features and restore each head, or say why the model cannot be used."""
        return self.parent._restored

    @functools.cached_property
    def _restored(self) -> tuple[FeatureSet, dict[str, FittedMethod]]:
        try:
            settings = dict(self.card.method.settings)
            for part in self.card.features:
                xcorpus.plugins().get("features", part.name)
            for part in self.card.features:
                settings |= Components(settings).for_version(part.name, part.version)
            features, methods = methods_of(self.card.method, Components(settings))
        except XcError as error:
            raise XcError(f"This model needs a plugin that is not usable here. {error}") from error
        for then, now in zip(self.card.features, describe(features), strict=True):
            if then != now:
                raise XcError(
                    f"The feature set '{now.name}' has changed since this model was trained: it "
                    f"was version {then.version} and is {now.version}. Train the model again, or "
                    f"install what it was trained with (xcorpus {self.card.xcorpus})."
                )
        fitted: dict[str, FittedMethod] = {}
        for name, method in () if self.card.scale else methods.items():
            fitted[name] = FittedMethod.of_arrays(
                method, self.heads[name].arrays, fitted.get("alone")
            )
        return levelled(features, self.card.level), fitted


def methods_of(
    experiment: Experiment, components: Components
) -> tuple[FeatureSet, dict[str, Pipeline]]:
    """Give the features, and the method of each head. The one for clips alone comes first."""
    features = xcorpus.feature_set(
        experiment.features[0], components, keep_pauses=experiment.keep_pauses
    )
    method = Pipeline.of(experiment, features, components)
    methods = {"alone": method.alone(components)}
    if experiment.adapt or method.normalizer.name != methods["alone"].normalizer.name:
        methods["grouped"] = method
    return features, methods


def describe(features: FeatureSet) -> tuple[FeaturePart, ...]:
    """Identify each part of a feature set."""
    return tuple(
        FeaturePart(
            part.name, part.version, hashlib.sha256("\n".join(part.names()).encode()).hexdigest()
        )
        for part in features.parts
    )
