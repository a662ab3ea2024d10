"""How well raters agree, from each clip's votes or its ratings' count, mean and variance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import CCC, DIMENSIONS, UAR, Doubles, Ids, Results, Tally
from xcorpus_report.statistics.means import interval
from xcorpus_report.wording import SCORE

KRIPPENDORFF = "Krippendorff, Content Analysis: An Introduction to Its Methodology, Sage, 2004"


@xcorpus.typed
def rater_agreement(results: Results) -> pd.DataFrame:
    """Give Krippendorff's alpha, and the score of one listener against the others.

    That is UAR against their majority, where they have one, or CCC against their mean. It pools all
    listeners, on all of a corpus's clips that have two or more.
    """
    rows, clips = [], results.utterances
    for corpus, rated in clips.groupby("corpus", sort=False) if "agreement" in clips else ():
        for target, count, alpha, tally in _measures(rated):
            score = interval(tally.estimate(), lowest=-1 if tally.metric is CCC else 0)
            rows.append((corpus, target, count, alpha, tally.metric.name, *score))
    return pd.DataFrame(rows, columns=["corpus", "target", "clips", "alpha", "metric", *SCORE])


def _measures(clips: pd.DataFrame) -> Iterator[tuple[str, int, float, Tally]]:
    people = clips["person"].factorize()[0]
    votes = clips.filter(regex="^votes_").fillna(0).to_numpy(int)
    if (used := votes.sum(axis=1) > 1).any() and (measures := _nominal(votes[used], people[used])):
        yield "emotion", int(used.sum()), *measures
    for name in DIMENSIONS:
        facts = clips.reindex(columns=[f"{name}_{end}" for end in ("raters", "rating", "variance")])
        if (used := facts.iloc[:, 0].to_numpy(float) > 1).any():
            yield name, int(used.sum()), *_interval(facts.to_numpy(float)[used], people[used])


def _nominal(votes: Ids, people: Ids) -> tuple[float, Tally] | None:
    counts, totals = votes.sum(axis=1), votes.sum(axis=0)
    observed = ((counts**2 - (votes**2).sum(axis=1)) / (counts - 1)).sum()
    expected = (totals.sum() ** 2 - (totals**2).sum()) / (totals.sum() - 1)
    clip, said = (np.repeat(axis, votes[votes > 0]) for axis in np.nonzero(votes))
    others = votes[clip] - np.eye(votes.shape[1], dtype=int)[said]
    clear = (others == others.max(axis=1, keepdims=True)).sum(axis=1) == 1
    if not (clear.any() and expected):
        return None
    tally = UAR.tally(others.argmax(axis=1)[clear], said[clear], people[clip][clear])
    return float(1 - observed / expected), tally


def _interval(facts: Doubles, people: Ids) -> tuple[float, Tally]:
    count, mean, variance = facts.T
    mean = mean - np.average(mean, weights=count)
    total, squares = count.sum(), count * (mean**2 + variance)
    observed = (count**2 * variance / (count - 1)).sum()
    alpha = 1 - observed * (total - 1) / max(total * squares.sum(), 1e-12)
    # A listener at d from the clip's mean leaves the others' at -d / (count - 1).
    others = count * (mean**2 + variance / (count - 1) ** 2)
    products = count * (mean**2 - variance / (count - 1))
    terms = np.column_stack([count, count * mean, count * mean, others, squares, products])
    sums: Any = pd.DataFrame(terms).groupby(people).sum()
    return float(alpha), Tally(CCC, sums.index.to_numpy(), sums.to_numpy())
