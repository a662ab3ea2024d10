"""Weighted sums of a run's scores, each averaged over its seeds, with their intervals."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd

from xcorpus import Estimate, Results, Tallier, Tally, jackknife
from xcorpus_report.once import once

Weights = Mapping[int, float]
"""A factor for the score of some rows of `mean_scores`, by their `evaluation`."""
Term = tuple[float, int, Sequence[Tally]]
"""A factor, a row of `mean_scores` by its `evaluation`, and a tally for each of its seeds."""


class Interval(NamedTuple):
    """A figure and its 95% interval, whose ends are NaN if there is none."""

    value: float
    low: float
    high: float


def interval(estimate: Estimate, lowest: float, among: int = 1) -> Interval:
    """Give an estimate its ends, from `lowest` to 1. So many hold jointly at 95% (Bonferroni)."""
    return Interval(estimate.value, *estimate.interval(1 - 0.05 / among, (lowest, 1)))


@once
def tallier_of(results: Results) -> Tallier:
    """Give the run's one index of its predictions."""
    return Tallier(results.predictions)


def weighted_tallies(results: Results, weights: Weights) -> list[tuple[float, Tally]]:
    """Share each weight out among the tallies of its seeds."""
    seeds = seed_tallies(results)
    return [(w / len(seeds[n]), tally) for n, w in weights.items() for tally in seeds[n]]


def weighted_score(results: Results, weights: Weights, lowest: float = 0) -> Interval:
    """Sum weighted scores. For one evaluation, the interval is that of `results.csv`."""
    terms = [(weight, number, seed_tallies(results)[number]) for number, weight in weights.items()]
    return interval(sum_over_seeds(results, terms), lowest)


def sum_over_seeds(results: Results, terms: Iterable[Term], *, strict: bool = False) -> Estimate:
    """Sum weighted means over seeds, with the error over speakers and over those seeds.

    If `strict`, a method that draws random numbers has no error unless it ran with several seeds.
    """
    weighted: list[tuple[float, Tally]] = []
    shifts = defaultdict[str, defaultdict[int, float]](lambda: defaultdict(float))
    for weight, number, tallies in terms:
        weighted += [(weight / len(tallies), tally) for tally in tallies]
        runs = _runs(results)[number]
        if varies(runs) and (strict or len(tallies) > 1):
            mean = fmean(tally.value for tally in tallies)
            for run, tally in zip(runs, tallies, strict=True):
                shifts[run["method"]][run["seed"]] += weight * (tally.value - mean)
    return jackknife(weighted).over_seeds(*(list(seeds.values()) for seeds in shifts.values()))


def varies(rows: Sequence[Mapping[Any, Any]]) -> bool:
    """Whether the interval of a method's rows, one for each seed, must hold their variation.

    Stored runs without the column `random` keep their intervals.
    """
    known = [row["random"] for row in rows if pd.notna(row.get("random"))]
    return any(known) or len(known) > 1


@once
def _runs(results: Results) -> dict[int, list[dict[Any, Any]]]:
    runs = results.scores.filter(["evaluation", "method", "seed", "random"]).to_dict("records")
    by_number = {run["evaluation"]: run for run in runs}
    alone = {number: [run] for number, run in by_number.items()}
    return alone | {ns[0]: [by_number[n] for n in ns] for ns in results.mean_scores["evaluations"]}


@once
def seed_tallies(results: Results) -> dict[int, list[Tally]]:
    """Give each row of `mean_scores` the tallies of its seeds."""
    tallier, runs = tallier_of(results), results.mean_scores["evaluations"]
    return {seeds[0]: [tallier.tally(tallier.rows[n]) for n in seeds] for seeds in runs}
