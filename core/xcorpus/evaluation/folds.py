"""Runs one method over one split's folds, on plain arrays."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

import numpy as np

from xcorpus.evaluation.shots import Lesson
from xcorpus.hooks.component import Doubles, Floats, Ids, Mask, Rows
from xcorpus.hooks.normalizer import Side
from xcorpus.hooks.others import Rating
from xcorpus.results.metrics import CCC, UAR
from xcorpus.system.matrices import gathered
from xcorpus.training.clips import Clips
from xcorpus.training.pipeline import FittedMethod, Pipeline
from xcorpus.training.states import chosen_parameters
from xcorpus.training.voting import Answer, class_scores, pairs_among, vote


@dataclass(frozen=True)
class Target:
    """The classes of one problem, as places among the `names` of their column, or a rating."""

    column: str
    names: Sequence[str]
    classes: Sequence[int]
    labels: Ids | Doubles
    """A class's number or a rating for each row that is trained or tuned on; else -1 or NaN."""
    scored: Mask
    """Marks the rows that belong to the problem. It only filters the answers."""
    votes: Ids | None = None
    """Rows × classes, to be trained on in place of the labels. They are 0 for other rows."""
    rating: Rating | None = None
    lessons: Sequence[Sequence[Sequence[tuple[Lesson, Ids]]]] = ()
    """Folds × numbers of shots × halves of the test side, each with its granted labels."""


@dataclass(frozen=True)
class Job:
    """One method on one split. Folds, targets and ids count rows from the start of `rows`."""

    method: Pipeline
    rows: Rows
    speakers: Ids
    corpora: Ids
    folds: Sequence[tuple[Rows, Rows]]
    targets: Sequence[Target]
    tuning: Sequence[tuple[Rows, Rows] | None]
    """For each fold, the rows to train on and to score while parameters are chosen."""
    inner: Sequence[tuple[Rows, Rows]] = ()
    """Folds within the training side, on which a sweep's value can be picked."""
    degraded: Sequence[int] = ()
    """Where in the matrix each degraded copy of it starts. They are tested after the clean one."""
    augmenting: Sequence[int] = ()
    """The same for copies that are trained on."""
    threads: int = 1
    """How many folds may run at once."""

    def own_part(self, matrix: Floats) -> tuple[Floats, "Job"]:
        """Give only the rows that it reads, and the same job on those, for a cluster's worker."""
        starts, count = [*dict.fromkeys([0, *self.degraded, *self.augmenting])], len(self.rows)
        degraded, augmenting = (
            [count * starts.index(at) for at in some] for some in (self.degraded, self.augmenting)
        )
        job = replace(self, rows=np.arange(count), degraded=degraded, augmenting=augmenting)
        return matrix[np.add.outer(starts, self.rows).ravel()], job


class Predicted(NamedTuple):
    """A target's scored rows, each one's place among its classes or its rating, and more."""

    rows: Rows
    answers: Ids
    scores: Floats
    """Clips × classes."""
    chosen: tuple[str, ...] = ()
    """What tuning chose in each fold."""
    alone: Ids | None = None
    """With shots, the answers of the same method if it is trained on those alone."""
    training_score: float = math.nan


def run_job(matrix: Floats, job: Job) -> list[list[Predicted]]:
    """Predict each target's test rows in each condition. The job's `rows` are the matrix's."""
    predicted: list[list[Predicted]] = [[] for _ in job.targets]
    conditions, sees_all = list[Clips](), job.method.normalizer.statistics == "all"
    for group in _sharing(job):
        targets = [job.targets[at] for at in group]
        seen = np.logical_or.reduce([target.scored for target in targets]) | sees_all
        if targets[0].votes is not None:  # clips whose raters are tied have no class
            seen |= targets[0].votes.any(axis=1)
        if not (conditions and sees_all):
            conditions = _conditions(matrix, job, seen)
        folds = _Folds(job, targets, seen, conditions).run()
        for place, at in enumerate(group):
            by_condition = zip(*(fold[place] for fold in folds), strict=True)
            predicted[at] = list(map(_joined, by_condition))
        if job.inner:
            inner = replace(job, folds=job.inner, tuning=[None] * len(job.inner))
            untaught = [replace(target, lessons=()) for target in targets]
            folds = _Folds(inner, untaught, seen, conditions[:1]).run()
            for place, (at, target) in enumerate(zip(group, targets, strict=True)):
                rows, answers, *_ = _joined([fold[place][0] for fold in folds])
                said = answers if target.rating else np.take(target.classes, answers)
                score = (CCC if target.rating else UAR).tally(target.labels[rows], said, 0 * rows)
                predicted[at][0] = predicted[at][0]._replace(training_score=score.value)
    return predicted


def _conditions(matrix: Floats, job: Job, seen: Mask) -> list[Clips]:
    """Give the rows that the method sees: as they are, and then in each degraded copy."""
    rows, ids = job.rows[seen], np.zeros((2, len(matrix)), np.intp)

    def prepared(offset: int, augmenting: Sequence[int] = ()) -> Clips:
        ids[:, offset + rows] = job.speakers[seen], job.corpora[seen]
        copies = [gathered(matrix, at + rows) for at in augmenting]
        return job.method.prepare(Side(matrix, *ids), offset + rows, copies)

    return [prepared(0, job.augmenting), *map(prepared, job.degraded)]


def _sharing(job: Job) -> list[list[int]]:
    """Group the targets that one fit can answer."""
    shared = job.method.shares_pairs and job.method.normalizer.statistics == "all"
    groups = defaultdict(list)
    for at, target in enumerate(job.targets):
        alone = target.rating or target.votes is not None or any(job.tuning) or not shared
        groups[at if alone or target.lessons else target.column].append(at)
    return list(groups.values())


class _Folds:
    """Fits on each fold, and lets that judge all the fold's test rows in each condition."""

    def __init__(self, job: Job, targets: list[Target], seen: Mask, conditions: list[Clips]):
        self._job, self._targets, self._conditions = job, targets, conditions
        self._seen, self._places = seen, np.cumsum(seen) - 1
        self._labels = np.max([target.labels for target in targets], axis=0)
        self._clips = replace(conditions[0], classes=targets[0].names, rating=targets[0].rating)
        if len(job.folds) > 1 or any(job.tuning):
            self._clips = self._clips.reused(self._labels[seen] >= 0)

    def run(self) -> list[list[list[Predicted]]]:
        """Give folds × targets × conditions, for the folds that have something to score."""
        scored = np.logical_or.reduce([target.scored for target in self._targets])
        work = [at for at, (_, test) in enumerate(self._job.folds) if scored[test].any()]
        if (threads := min(self._job.threads, len(work))) <= 1:
            return list(map(self._fold, work))
        with ThreadPool(threads) as pool:
            return pool.map(self._fold, work, chunksize=1)

    def _fold(self, at: int) -> list[list[Predicted]]:
        train, test = self._job.folds[at]
        fitted, test = self._fit(train, self._tuned(self._job.tuning[at])), test[self._seen[test]]
        answers = [fitted.predict(clips, self._places[test]) for clips in self._conditions]
        predicted = [[_of_target(t, test, fitted, each) for each in answers] for t in self._targets]
        for halves in self._targets[0].lessons[at] if self._targets[0].lessons else ():
            predicted[0].append(_joined([self._taught(fitted, test, *half) for half in halves]))
        return predicted

    def _taught(self, fitted: FittedMethod, test: Rows, lesson: Lesson, labels: Ids) -> Predicted:
        """Judge the whole test side as before, and keep the half that gave no labels."""
        clips, places, shots = self._clips, self._places[test], self._places[lesson.shots]
        taught = fitted.taught(clips, shots, labels, np.setdiff1d(places, shots))
        alone = self._job.method.fit(replace(clips, parameters={}), shots, labels)
        half = self._targets[0].scored & np.isin(np.arange(len(self._seen)), lesson.scored)
        target = replace(self._targets[0], scored=half)
        answers = [_of_target(target, test, f, f.predict(clips, places)) for f in (taught, alone)]
        return answers[0]._replace(alone=answers[1].answers)

    def _fit(self, train: Rows, parameters: Mapping[str, Any] | None) -> FittedMethod:
        train, target = train[self._seen[train]], self._targets[0]
        labels = self._labels[train]
        if (votes := target.votes) is not None:
            counts = np.column_stack([votes[train], ~votes[train].any(axis=1)]).ravel()
            labels = np.repeat(np.tile([*target.classes, -1], len(train)), counts)
            train = np.repeat(np.repeat(train, votes.shape[1] + 1), counts)
        clips = replace(self._clips, parameters=parameters)
        return self._job.method.fit(clips, self._places[train], labels)

    def _tuned(self, tuning: tuple[Rows, Rows] | None) -> Mapping[str, Any] | None:
        """Choose the classifier's parameters on a dev set, if there is one."""
        labelled = self._labels >= 0
        if not tuning or self._clips.rating or not all(labelled[rows].any() for rows in tuning):
            return None
        train, dev = tuning[0], tuning[1][self._seen[tuning[1]]]
        truth, known = self._labels[dev], labelled[dev]

        def uar(parameters: Mapping[str, Any]) -> float:
            said = self._fit(train, parameters).predict(self._clips, self._places[dev]).labels
            return UAR.tally(truth[known], said[known], 0 * dev[known]).value

        grid = self._job.method.whole.grid(self._clips.in_matrix()[0].shape[1])
        return max(grid, key=uar, default=None)


def _joined(folds: Sequence[Predicted]) -> Predicted:
    rows, answers, scores, chosen, alone, _ = zip(*folds, strict=True)
    order = np.concatenate(rows).argsort()
    joined = [np.concatenate(column)[order] for column in (rows, answers, scores)]
    extra = None if alone[0] is None else np.concatenate(alone)[order]
    return Predicted(joined[0], joined[1], joined[2], sum(chosen, ()), extra)


def _of_target(target: Target, test: Rows, fitted: FittedMethod, answer: Answer) -> Predicted:
    kept, known = target.scored[test], fitted.classes
    if known is None:
        return Predicted(test[kept], answer.labels[kept], answer.margins[kept])
    parameters = (chosen_parameters(fitted.state) or {}).items()
    words = ", ".join(f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in parameters)
    chosen = (words,) if words else ()
    among = [at for at, label in enumerate(known) if label in target.classes]
    scores = np.full((kept.sum(), len(target.classes)), np.nan, np.float32)
    if not (among and kept.any()):  # the plan has made sure that the first implies the second
        return Predicted(test[kept], np.zeros(0, np.intp), scores, chosen)
    margins = answer.margins[kept][:, pairs_among(len(known), among)]
    if len(among) == len(known):
        winners = np.searchsorted(known, answer.labels[kept])
    else:
        winners = vote(margins, len(among))
    places = np.searchsorted(target.classes, known[among])
    scores[:, places] = class_scores(margins, winners, len(among))
    return Predicted(test[kept], places[winners], scores, chosen)
