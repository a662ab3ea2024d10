"""Weighted sums of a run's scores, each averaged over its seeds, with an interval over speakers."""

from collections.abc import Mapping
from typing import NamedTuple

from xcorpus import Estimate, Results, Tallier, Tally, jackknife
from xcorpus_report.once import once

Weights = Mapping[int, float]
"""A factor for the score of some rows of `mean_scores`, by their `evaluation`."""


class Interval(NamedTuple):
    """A figure and its 95% interval, whose ends are NaN if there is none."""

    value: float
    low: float
    high: float


def interval(estimate: Estimate, lowest: float) -> Interval:
    """Give an estimate its ends, from `lowest` to 1."""
    return Interval(estimate.value, *estimate.interval(limits=(lowest, 1)))


@once
def tallier_of(results: Results) -> Tallier:
    """Give the run's one index of its predictions."""
    return Tallier(results.predictions)


def weighted_tallies(results: Results, weights: Weights) -> list[tuple[float, Tally]]:
    """Share each weight out among the tallies of its seeds."""
    seeds = _tallies(results)
    return [(w / len(seeds[n]), tally) for n, w in weights.items() for tally in seeds[n]]


def weighted_score(results: Results, weights: Weights, lowest: float = 0) -> Interval:
    """Sum weighted scores. For one evaluation, the interval is that of `results.csv`."""
    return interval(jackknife(weighted_tallies(results, weights)), lowest)


@once
def _tallies(results: Results) -> dict[int, list[Tally]]:
    tallier, runs = tallier_of(results), results.mean_scores["evaluations"]
    return {seeds[0]: [tallier.tally(tallier.rows[n]) for n in seeds] for seeds in runs}
