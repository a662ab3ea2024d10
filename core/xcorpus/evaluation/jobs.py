"""Turns a planned split into the plain arrays that a worker gets. Test labels stay behind."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from xcorpus.evaluation.folds import Job, Target
from xcorpus.evaluation.plan import PlannedSplit
from xcorpus.evaluation.problems import Problem
from xcorpus.hooks.component import Ids, Rows
from xcorpus.training.pipeline import Pipeline


def job_of(method: Pipeline, split: PlannedSplit, utterances: pd.DataFrame, *, votes: bool) -> Job:
    """Lay out one method's work on one split. `votes` trains on each rater's class."""
    involved = utterances["corpus"].isin([*split.train, split.test]).to_numpy(copy=True)
    trained = np.zeros(len(utterances), bool)
    for fold, sides in zip(split.folds, split.tuning, strict=True):
        trained[np.concatenate([fold.train, *(sides or ())])] = True
        involved[fold.test] = True
    rows = np.flatnonzero(involved | trained)

    names = defaultdict[str, set[str]](set)
    for problem in split.problems:
        names[problem.classes.column].update(problem.classes.names)
    targets = []
    for problem in split.problems:
        column = problem.classes.column
        known = sorted(names[column])
        classes = [known.index(name) for name in problem.classes.names]
        numbers = np.array([*classes, -1], np.int16)[problem.codes[rows]]
        counts = votes_of(problem, utterances) if votes and column == "emotion" else None
        labels = np.where(trained[rows], numbers, -1)
        if problem.values is not None:
            labels = np.where(trained, problem.values, np.nan)[rows]
        counts = None if counts is None else counts[rows] * trained[rows, None]
        targets.append(Target(column, known, classes, labels, numbers >= 0, counts, problem.rating))

    def within(sides: Sequence[Rows]) -> tuple[Rows, Rows]:
        return np.searchsorted(rows, sides[0]), np.searchsorted(rows, sides[1])

    speakers, corpora = (
        pd.factorize(utterances[key].iloc[rows])[0] for key in ("person", "corpus")
    )
    tuning = [sides and within(sides) for sides in split.tuning]
    return Job(method, rows, speakers, corpora, list(map(within, split.folds)), targets, tuning)


def votes_of(problem: Problem, utterances: pd.DataFrame) -> Ids:
    """Give clips × classes. A clip without raters has one vote, for its label."""
    names = problem.classes.names
    counts = utterances.reindex(columns=[f"votes_{name}" for name in names]).fillna(0).to_numpy(int)
    single = np.eye(len(names) + 1, dtype=int)[problem.codes, :-1]
    return np.where(counts.any(axis=1, keepdims=True), counts, single)
