"""The protocol as Marchi et al. published it, which sees the test data twice.

Features are selected on all clips, and the best C is picked by test score. Nothing but this
study's labelled "as published" columns comes from here.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

import xcorpus
from xcorpus import Corpora, Experiment, Rows, Workers
from xcorpus_papers import marchi_figures as paper
from xcorpus_papers.ranking import Ranker, prepare


@dataclass(frozen=True)
class AsPublished:
    """Scores for every C, and each corpus's selected features with their correlations to PROS."""

    corpora: Corpora
    scores: pd.DataFrame
    selected: dict[str, pd.DataFrame]
    correlations: dict[str, pd.DataFrame]


def as_published(held_out: Sequence[Experiment], workers: Workers) -> AsPublished:
    """Run the held-out experiments' splits again, with selection and C decided on everything."""
    within, across = held_out[0], held_out[-1]
    ranker = prepare(within, workers)
    corpora = ranker.raw.corpora
    scores = [_over_c(within, ranker, "pros", ranker.prosodic, workers)]
    selected, correlations = {}, {}
    for name in (source.name for source in corpora.sources):
        selected[name] = ranker.ranked(name).head(paper.SELECTED)
        columns = selected[name].index.to_numpy()
        correlations[name] = ranker.correlations(name, columns)
        everywhere = _over_c(within, ranker, "is12", columns, workers)
        scores.append(everywhere[everywhere["test"] == name])
    if len(corpora.sources) > 1:
        merged = ranker.ranked().head(paper.SELECTED).index.to_numpy()
        scores.append(_over_c(across, ranker, "is12", merged, workers))
        scores.append(_over_c(across, ranker, "pros", ranker.prosodic, workers))
    return AsPublished(corpora, pd.concat(scores, ignore_index=True), selected, correlations)


def _over_c(
    experiment: Experiment, ranker: Ranker, label: str, columns: Rows, workers: Workers
) -> pd.DataFrame:
    features = ranker.raw.only(columns)
    runs = [
        dataclasses.replace(
            experiment, select=None, tune=False, settings={**experiment.settings, "svm.c": c}
        )
        for c in paper.C_VALUES
    ]
    scores = (xcorpus.evaluate(run, features, Workers(workers.jobs)).scores for run in runs)
    return pd.concat(scores).assign(features=label)
