"""Turns a planned split into the plain arrays that a worker gets. Test labels stay behind."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xcorpus.evaluation.folds import Job, Target
from xcorpus.evaluation.plan import PlannedSplit
from xcorpus.evaluation.problems import Problem
from xcorpus.evaluation.shots import Lesson, lessons
from xcorpus.experiment import Experiment
from xcorpus.hooks.component import Ids, Rows
from xcorpus.training.pipeline import Pipeline


def job_of(
    method: Pipeline, split: PlannedSplit, utterances: pd.DataFrame, experiment: Experiment
) -> Job:
    """Lay out one method's work on one split."""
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
        counts = votes_of(problem, utterances) if experiment.votes and column == "emotion" else None
        labels = np.where(trained[rows], numbers, -1)
        if problem.values is not None:
            labels = np.where(trained, problem.values, np.nan)[rows]
        counts = None if counts is None else counts[rows] * trained[rows, None]
        target = Target(column, known, classes, labels, numbers >= 0, counts, problem.rating)
        draw = functools.partial(lessons, utterances, problem.codes >= 0, experiment.seed)
        granted = [
            [_granted(draw(fold.test, count), rows, numbers) for count in experiment.shots]
            for fold in (split.folds if experiment.shots else ())
        ]
        targets.append(replace(target, lessons=granted))

    def within(sides: Sequence[Rows]) -> tuple[Rows, Rows]:
        return np.searchsorted(rows, sides[0]), np.searchsorted(rows, sides[1])

    speakers = pd.factorize(utterances["person"].iloc[rows])[0]
    corpora = pd.factorize(utterances["corpus"].iloc[rows])[0]
    tuning = [sides and within(sides) for sides in split.tuning]
    folds, inner = list(map(within, split.folds)), list(map(within, split.inner))
    return Job(method, rows, speakers, corpora, folds, targets, tuning, inner)


def _granted(drawn: list[Lesson], rows: Rows, labels: Ids) -> list[tuple[Lesson, Ids]]:
    placed = [Lesson(*(np.searchsorted(rows, part) for part in lesson)) for lesson in drawn]
    return [(lesson, labels[lesson.shots]) for lesson in placed]


def votes_of(problem: Problem, utterances: pd.DataFrame) -> Ids:
    """Give clips × classes. A clip without raters has one vote, for its label."""
    names = problem.classes.names
    counts = utterances.reindex(columns=[f"votes_{name}" for name in names]).fillna(0).to_numpy(int)
    single = np.eye(len(names) + 1, dtype=int)[problem.codes, :-1]
    return np.where(counts.any(axis=1, keepdims=True), counts, single)
