"""Runs one method over one split's folds, on plain arrays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.normalizer import Side
from xcorpus.training.method import Answer, Method, Prepared, part
from xcorpus.training.voting import class_scores, pairs_among, vote


@dataclass(frozen=True)
class Target:
    """The classes of one problem, as numbers that the targets on one column share."""

    column: str
    classes: Sequence[int]
    labels: Ids
    """A class number for each row that some fold trains on, and otherwise -1."""
    scored: Ids
    """Marks the rows that belong to the problem. It only filters the answers."""


@dataclass(frozen=True)
class Job:
    """One method on one split. Folds, targets and ids count rows from the start of `rows`."""

    method: Method
    rows: Rows
    speakers: Ids
    corpora: Ids
    folds: Sequence[tuple[Rows, Rows]]
    targets: Sequence[Target]


class Predicted(NamedTuple):
    """A target's scored rows, each one's place among its classes, and clips × classes of scores."""

    rows: Rows
    classes: Rows
    scores: Floats


def run_job(matrix: Floats, job: Job) -> list[Predicted]:
    """Predict each target's test rows. The job's `rows` are rows of the matrix."""
    parts: list[list[Predicted]] = [[] for _ in job.targets]
    whole = job.method.normalizer.statistics == "all"
    clips = None
    for group in _sharing(job):
        scored = np.logical_or.reduce([job.targets[at].scored for at in group])
        labels = np.max([job.targets[at].labels for at in group], axis=0)
        seen = scored | whole
        if clips is None or not whole:
            clips = None  # free the last matrix before making the next
            everyone = Side(matrix, *np.zeros((2, len(matrix)), np.int8))
            features = part(everyone, job.rows[seen]).features
            clips = job.method.prepare(Side(features, job.speakers[seen], job.corpora[seen]))
            del features
        for test, known, answer in _answers(job, clips, seen, scored, labels):
            for at in group:
                parts[at].append(_of_target(job.targets[at], test, known, answer))
    joined = [[np.concatenate(column) for column in zip(*own, strict=True)] for own in parts]
    return [Predicted(*(column[own[0].argsort()] for column in own)) for own in joined]


def _sharing(job: Job) -> list[list[int]]:
    """Group the targets that one fit can answer."""
    method = job.method
    shared = method.learner.shares_pairs and not method.adapts
    groups = defaultdict(list)
    for at, target in enumerate(job.targets):
        groups[target.column if shared and method.normalizer.statistics == "all" else at].append(at)
    return list(groups.values())


def _answers(
    job: Job, clips: Prepared, seen: Ids, scored: Ids, labels: Ids
) -> Iterator[tuple[Rows, Ids, Answer]]:
    """Yield each fold's test rows, all of them, with the classes learnt and the answer."""
    method, labelled = job.method, labels >= 0
    in_clips, in_gram = np.cumsum(seen) - 1, np.cumsum(labelled) - 1
    gram = None
    if len(job.folds) > 1 and method.normalizer.standardizes:
        gram = method.learner.gram(part(clips.normalized, in_clips[labelled]).features)
    for train, test in job.folds:
        if scored[test].any():
            train, test = train[seen[train]], test[seen[test]]
            own = in_gram[train[labelled[train]]]
            products = None if gram is None else gram[np.ix_(own, own)]
            fitted = method.fit(clips, in_clips[train], labels[train], products)
            del products
            yield test, fitted.classes, fitted.predict(clips, in_clips[test])
            del fitted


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
