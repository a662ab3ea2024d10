"""Models that rate arousal, valence or dominance: their training, and their answers."""

import math
from collections.abc import Sequence

import numpy as np

import xcorpus
from xcorpus import Doubles, Features, Floats, Moments, Pipeline, Problem
from xcorpus_models.held_out import rate_and_validate
from xcorpus_models.model import Head, Model, Score


def train_head(
    method: Pipeline, features: Features, problems: Sequence[Problem], copies: Sequence[Floats]
) -> tuple[Head, list[Score], tuple[float, float]]:
    """Give a plane for each rating, its CCC on held-out clips, and the scale of the answers.

    That is the corpora's own if they share one, and otherwise 0 to 1.
    """
    clips, planes, scores = features.corpora.utterances, [], []
    ends = clips.reindex(columns=["rating_low", "rating_high"]).dropna().drop_duplicates()
    low, high = ends.iloc[0] if len(ends) == 1 else (0, 1)
    people = clips["person"].factorize()[0]
    for problem in problems:
        assert problem.values is not None
        fitted, held_out, by_corpus = rate_and_validate(method, features, problem, copies)
        plane = fitted.arrays()
        intercept = plane["intercepts"] + low / (high - low)
        planes.append((high - low) * np.r_[plane["weights"], intercept])
        rows = ~np.isnan(problem.values + held_out)
        ccc = xcorpus.CCC.tally(problem.values[rows], held_out[rows], people[rows]).estimate()
        bounds = [None if math.isnan(end) else end for end in ccc.interval(limits=(-1, 1))]
        scores.append(Score("alone", problem.classes.names[0], by_corpus, ccc.value, *bounds))
    stacked = np.array(planes)
    arrays = {
        "weights": stacked[:, :-1],
        "intercepts": stacked[:, -1],
        "scaling": plane["scaling"],
    }
    if ends.empty:
        values = np.array([problem.values for problem in problems])
        low, high = np.nanmin(values), np.nanmax(values)
    return Head(arrays, np.zeros(0)), scores, (float(low), float(high))


def rate(model: Model, features: Floats) -> Doubles:
    """Give clips × ratings, within the model's scale. No clip affects another."""
    assert model.card.scale
    arrays, scaled = model.heads["alone"].arrays, np.array(features, np.float32)
    Moments(*arrays["scaling"]).standardize(scaled, out=scaled)
    if (weights := model.components()[0].weights()) is not None:
        scaled *= weights
    ratings = (
        np.einsum("ij,kj->ik", xcorpus.limited(scaled), arrays["weights"]) + arrays["intercepts"]
    )
    return np.asarray(np.clip(ratings, *model.card.scale), float)
