"""Runs one method over one split's folds, on plain arrays."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

import numpy as np

from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.normalizer import Side
from xcorpus.hooks.others import Rating
from xcorpus.results.metrics import UAR
from xcorpus.training.method import Answer, FittedMethod, Method, Prepared, part, stacked
from xcorpus.training.voting import class_scores, pairs_among, vote
from xcorpus_methods.ratings.regression import fit_rating


@dataclass(frozen=True)
class Target:
    """The classes of one problem, as numbers that the targets on one column share, or a rating."""

    column: str
    classes: Sequence[int]
    labels: Ids
    """A class number for each row that is trained or tuned on, and otherwise -1."""
    scored: Ids
    """Marks the rows that belong to the problem. It only filters the answers."""
    votes: Ids | None = None
    """Rows × classes, to be trained on in place of the labels. They are 0 for other rows."""
    rating: Rating | None = None
    values: Ids | None = None
    """The rating of each row that is trained on, and otherwise NaN."""


@dataclass(frozen=True)
class Job:
    """One method on one split. Folds, targets and ids count rows from the start of `rows`."""

    method: Method
    rows: Rows
    speakers: Ids
    corpora: Ids
    folds: Sequence[tuple[Rows, Rows]]
    targets: Sequence[Target]
    tuning: Sequence[tuple[Rows, Rows] | None]
    """For each fold, the rows to train on and to score while parameters are chosen."""
    degraded: Sequence[int] = ()
    """Where in the matrix each degraded copy of it starts. They are tested after the clean one."""
    augmenting: Sequence[int] = ()
    """The same for copies that are trained on."""
    threads: int = 1
    """How many folds may run at once."""


class Predicted(NamedTuple):
    """A target's scored rows, each one's place among its classes or its rating, and more."""

    rows: Rows
    answers: Ids
    scores: Floats
    """Clips × classes."""
    chosen: tuple[str, ...] = ()
    """What tuning chose in each fold."""


Found = tuple[int, list[Predicted]]
"""A condition's number, and what one fold predicted in it for each target."""


class _Clips:
    """The job's rows that a method sees, normalised in each copy of the matrix by itself."""

    def __init__(self, matrix: Floats, job: Job, seen: Ids) -> None:
        def prepared(offset: int) -> Prepared:
            everyone = Side(matrix, *np.zeros((2, len(matrix)), np.int8))
            features = part(everyone, offset + job.rows[seen]).features
            return job.method.prepare(Side(features, job.speakers[seen], job.corpora[seen]))

        self.seen, self.places = seen, np.cumsum(seen) - 1
        copies = {at: prepared(at) for at in {0, *job.degraded, *job.augmenting}}
        self.clean = copies[0]
        self.tested = [copies[at] for at in (0, *job.degraded)]
        self._trained = [copies[at] for at in (0, *job.augmenting)]

    def training(self, rows: Rows, values: Ids) -> tuple[Prepared, Rows, Ids]:
        """Give what `fit` takes for rows that may repeat, with their augmented copies."""
        return stacked(self._trained, self.places[rows], values)


def run_job(matrix: Floats, job: Job) -> list[list[Predicted]]:
    """Predict each target's test rows in each condition. The job's `rows` are the matrix's."""
    parts = [[list[Predicted]() for _ in range(1 + len(job.degraded))] for _ in job.targets]
    whole = job.method.normalizer.statistics == "all"
    clips = None
    for group in _sharing(job):
        targets = [job.targets[at] for at in group]
        if clips is None or not whole:
            clips = None  # free the last matrix before making the next
            clips = _Clips(matrix, job, np.logical_or.reduce([t.scored for t in targets]) | whole)
        for condition, found in (_rated if targets[0].rating else _classified)(job, clips, targets):
            for at, predicted in zip(group, found, strict=True):
                parts[at][condition].append(predicted)
    return [[_joined(folds) for folds in conditions] for conditions in parts]


def _joined(folds: Sequence[Predicted]) -> Predicted:
    *columns, chosen = zip(*folds, strict=True)
    rows, answers, scores = map(np.concatenate, columns)
    order = rows.argsort()
    return Predicted(rows[order], answers[order], scores[order], sum(chosen, ()))


def _sharing(job: Job) -> list[list[int]]:
    """Group the targets that one fit can answer."""
    method = job.method
    shared = method.learner.shares_pairs and not method.adapts and not any(job.tuning)
    groups = defaultdict(list)
    for at, target in enumerate(job.targets):
        alone = target.rating or target.votes is not None or method.normalizer.statistics != "all"
        groups[target.column if shared and not alone else at].append(at)
    return list(groups.values())


def _rated(job: Job, clips: _Clips, targets: Sequence[Target]) -> Iterator[Found]:
    (target,) = targets
    assert target.values is not None
    values = target.values

    def of_fold(at: int) -> Iterator[Found]:
        assert target.rating
        train, test = job.folds[at]
        if len(test := test[target.scored[test]]):
            train = train[clips.seen[train]]
            fitted = fit_rating(job.method, target.rating, *clips.training(train, values[train]))
            for condition, copy in enumerate(clips.tested):
                found = fitted.predict(copy, clips.places[test])
                yield condition, [Predicted(test, found, np.zeros((len(test), 0), np.float32))]

    return _over_folds(job, of_fold)


def _classified(job: Job, clips: _Clips, targets: Sequence[Target]) -> Iterator[Found]:
    """Fit on each fold, and let it judge all the fold's test rows in each condition."""
    scored = np.logical_or.reduce([target.scored for target in targets])
    labels = np.max([target.labels for target in targets], axis=0)
    labelled, votes = labels >= 0, targets[0].votes
    in_gram, gram = np.cumsum(labelled) - 1, None
    plain = votes is None and not job.augmenting
    if (len(job.folds) > 1 or any(job.tuning)) and plain and job.method.normalizer.standardizes:
        gram = job.method.learner.gram(
            part(clips.clean.normalized, clips.places[labelled]).features
        )

    def fit(method: Method, train: Rows) -> FittedMethod:
        train = train[clips.seen[train]]
        own, taught = in_gram[train[labelled[train]]], labels[train]
        if votes is not None:
            counts = np.column_stack([votes[train], ~votes[train].any(axis=1)]).ravel()
            taught = np.repeat(np.tile([*targets[0].classes, -1], len(train)), counts)
            train = np.repeat(np.repeat(train, votes.shape[1] + 1), counts)
        return method.fit(
            *clips.training(train, taught), None if gram is None else gram[np.ix_(own, own)]
        )

    def on_dev(parameters: Mapping[str, Any], train: Rows, dev: Rows) -> float:
        dev = dev[clips.seen[dev]]
        said = fit(_with(job.method, parameters), train).predict(clips.clean, clips.places[dev])
        known = labelled[dev]
        return UAR.tally(labels[dev][known], said.labels[known], 0 * dev[known]).value

    def of_fold(at: int) -> Iterator[Found]:
        (train, test), tuning = job.folds[at], job.tuning[at]
        if not scored[test].any():
            return
        method, test = job.method, test[clips.seen[test]]
        if tuning and all(labelled[rows].any() for rows in tuning):
            grid = method.learner.free_grid(clips.clean.normalized.features.shape[1]) or [{}]
            method = _with(method, grid[int(np.argmax([on_dev(p, *tuning) for p in grid]))])
        fitted = fit(method, train)
        parameters = fitted.learnt.parameters or {}
        chosen = ", ".join(
            f"{k}={f'{v:.4g}' if isinstance(v, float) else v}" for k, v in parameters.items()
        )
        for condition, copy in enumerate(clips.tested):
            answer = fitted.predict(copy, clips.places[test])
            found = (_of_target(target, test, fitted.classes, answer) for target in targets)
            yield condition, [own._replace(chosen=(chosen,) * bool(chosen)) for own in found]

    return _over_folds(job, of_fold)


def _over_folds(job: Job, work: Callable[[int], Iterator[Found]]) -> Iterator[Found]:
    """Chain what `work` yields for each fold's number, in their order."""
    numbers = range(len(job.folds))
    if min(job.threads, len(numbers)) <= 1:
        yield from itertools.chain.from_iterable(map(work, numbers))
        return
    with ThreadPool(min(job.threads, len(numbers))) as threads:
        yield from itertools.chain.from_iterable(threads.imap(lambda at: list(work(at)), numbers))


def _with(method: Method, parameters: Mapping[str, Any]) -> Method:
    learner = replace(method.learner, tune=False, parameters=parameters)
    return replace(method, learner=learner, lone=method.lone and _with(method.lone, parameters))


def _of_target(target: Target, test: Rows, known: Ids, answer: Answer) -> Predicted:
    kept = target.scored[test]
    among = [at for at, label in enumerate(known) if label in target.classes]
    scores = np.full((kept.sum(), len(target.classes)), np.nan, np.float32)
    if not (among and kept.any()):  # the plan has made sure that the first implies the second
        return Predicted(test[kept], np.zeros(0, np.intp), scores)
    margins = answer.margins[kept][:, pairs_among(len(known), among)]
    if len(among) == len(known):
        winners = np.searchsorted(known, answer.labels[kept])
    else:
        winners = vote(margins, len(among))
    places = np.searchsorted(target.classes, known[among])
    scores[:, places] = class_scores(margins, winners, len(among))
    return Predicted(test[kept], places[winners], scores)
