"""From described clips to rows of emotions and probabilities."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus import TEXT, Doubles, Floats, Ids, Side
from xcorpus_models import calibration, rating
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors
from xcorpus_recordings import NO_SPEECH

UNLIKE_SPEECH = "unlike speech: it is far from all the speech that the model has learnt from"

LEAST_ODDS = 1e-9

FEWEST_IN_A_TABLE = 8
"""Clips of speakers who have several. With fewer, a normaliser that cannot judge whether it helps
would remove more emotion than speaker."""


class Place(NamedTuple):
    """What a row is about, and why it has no emotion if it has none."""

    file: str
    start: float = math.nan
    end: float = math.nan
    speaker: str | None = None
    reason: str | None = None
    channel: str | None = None


class Judged(NamedTuple):
    """Rows, with places × classes of probabilities or ratings, each one's weight on its speaker's
    other clips, and the `MEASURES` if they were asked for. A row without an emotion has NaN."""

    places: Sequence[Place]
    shares: Doubles
    trust: Doubles
    explained: pd.DataFrame | None = None


def judge(
    model: Model,
    priors: Priors,
    places: Sequence[Place],
    side: Side,
    speech: Ids,
    measures: Floats | None,
    aim: str | None,
) -> Judged:
    """Judge clips that have features. Those without `speech` get no emotion."""
    speakers, classes = side.speakers, model.card.classes
    reasons = reasons_against(model, side.features, speech)
    places = [place._replace(reason=reason) for place, reason in zip(places, reasons, strict=True)]
    speech = pd.isna(reasons)
    if model.card.scale:
        ratings = np.where(speech[:, None], rating.rate(model, side.features), np.nan)
        return Judged(places, ratings, np.zeros(len(places)))
    shares, trust = _weighed(model, priors, side, speech)
    explained = None
    if measures is not None:
        from xcorpus_models.explaining.explanation import explain
        from xcorpus_models.explaining.manner import MEASURES

        table = pd.DataFrame(measures, columns=list(MEASURES), dtype=float)
        table = table.where((table["pitch"] > 0) & speech)
        winners = shares.argmax(axis=1)
        targets = np.full(len(shares), classes.index(aim)) if aim else winners
        named = pd.Series(speakers).where(speakers >= 0).astype(TEXT)
        known = len(model.manners) - 2
        manners = np.insert(model.manners, [known] * (len(classes) - known), 0, axis=0)
        explained = explain(table, named, winners, targets, manners, classes)
        explained.loc[targets >= known, "towards_target"] = "not known for a taught class"
        explained = explained[speech].reindex(table.index)
    shares[~speech], trust[~speech] = np.nan, 0
    return Judged(places, shares, trust, explained)


def reasons_against(model: Model, features: Floats, speech: Ids) -> Ids:
    """Say for each clip why it gets no answer, or give None."""
    reasons = np.full(len(features), None)
    if model.card.most_novelty:
        novelty = calibration.novelty(features, model.heads["alone"].arrays["scaling"])
        reasons[novelty > model.card.most_novelty] = UNLIKE_SPEECH
    reasons[~speech] = NO_SPEECH
    return reasons


def log_odds(model: Model, side: Side, speech: Ids) -> tuple[Doubles, Doubles]:
    """Give the logarithm of each probability over its default prior, and each clip's trust."""
    priors = Priors.of(model.card.priors, model.card.classes)
    shares, trust = _weighed(model, priors, side, speech)
    return np.log(np.maximum(shares / priors.shares, LEAST_ODDS)), trust


def _weighed(model: Model, priors: Priors, side: Side, speech: Ids) -> tuple[Doubles, Doubles]:
    """Give each clip's probabilities, and their weight on its speaker's other clips."""
    voices = np.where(speech, side.speakers, -1)
    if taught := model.taught:
        scores, trust = log_odds(model.parent, side, speech)
        return priors.weigh(calibration.softmax(taught.logits(side.features, scores, trust))), trust
    if not model.card.groups_all:
        side = side._replace(speakers=np.where(np.bincount(voices + 1)[voices + 1] > 1, voices, -1))
    shares, trust = _probabilities(model, side)
    if model.usual_voice:
        return model.usual_voice.judge(side.features, voices, shares, priors)
    return priors.weigh(shares), trust


def _probabilities(model: Model, side: Side) -> tuple[Doubles, Doubles]:
    """Give each clip's probabilities, and the weight of the head for grouped clips in them."""
    heads = model.components()[1]
    alone, batches = np.ones(len(side.features), bool), []
    for corpus in np.unique(side.corpora[side.speakers >= 0]) if "grouped" in heads else ():
        rows = np.flatnonzero(side.corpora == corpus)
        normalizer = heads["grouped"].method.normalizer
        if normalizer.per_speaker or not normalizer.needs_classes:  # `auto` chooses by itself
            rows = rows[side.speakers[rows] >= 0]
            sizes = np.bincount(side.speakers[rows])
            if sizes[sizes > 1].sum() < FEWEST_IN_A_TABLE:
                continue
        batches.append(("grouped", rows))
        alone[rows] = False
    if alone.any():
        batches.append(("alone", np.flatnonzero(alone)))

    count, lone = len(model.card.classes), model.heads["alone"]
    shares, trust = np.zeros((len(alone), count)), np.zeros(len(alone))
    usual, scaling = model.card.usual_novelty, lone.arrays["scaling"]
    familiar = None if usual is None else calibration.familiarity(side.features, scaling, usual)
    for name, rows in batches:
        answer = heads[name].predict(heads[name].method.prepare(side.take(rows)))
        trust[rows] = answer.trust * (name == "grouped")
        factors = lone.factors + trust[rows, None] * (model.heads[name].factors - lone.factors)
        evidence = calibration.evidence(answer.margins, answer.labels, count)
        shares[rows] = calibration.probabilities(
            evidence, factors, None if familiar is None else familiar[rows]
        )
    return shares, trust
