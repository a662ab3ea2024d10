"""Fits a method on whole corpora, and tries it on clips that were held out of other fits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus import (
    Features,
    FittedMethod,
    Floats,
    Ids,
    Method,
    Problem,
    Rows,
    Separator,
    Workers,
    XcError,
    prepare_corpora,
)
from xcorpus.training.method import Answer, Prepared, part, stacked
from xcorpus.training.speaker_folds import held_out_folds
from xcorpus_methods.ratings.regression import FittedRating, fit_rating

_SPEAKER_FOLDS = 10


class Validated(NamedTuple):
    """A method that was fitted on all clips, and what it answered when each clip was held out."""

    fitted: FittedMethod
    rows: Rows
    """Of the utterance table: those that have a class."""
    answer: Answer
    by_corpus: bool
    """Whether whole corpora were held out, and not groups of speakers."""
    notes: list[str]


def fit_and_validate(
    method: Method,
    features: Features,
    problem: Problem,
    workers: Workers,
    copies: Sequence[Floats] = (),
) -> Validated:
    """Fit on everything, and once more without each corpus, or else each group of speakers.

    Each clip's `copies`, from `degraded_copies`, are trained on whenever it is.
    """
    clips, seen, notes = prepare_corpora(method, features, problem)
    trained = [clips, *_prepared(method, features, problem, copies)]
    utterances, labels = features.corpora.utterances[seen], problem.codes[seen].astype(np.intp)
    folds, by_corpus = _folds(clips, utterances, labels)
    gram = None
    if method.normalizer.standardizes and not copies:
        gram = method.learner.gram(part(clips.normalized, np.flatnonzero(labels >= 0)).features)
    in_gram = np.cumsum(labels >= 0) - 1

    def work(_: None, fold: tuple[Rows, Rows | None]) -> FittedMethod | Answer:
        train, test = fold
        own = in_gram[train[labels[train] >= 0]]
        # The last fit is a run's to the last bit, and a run that fits once shares no matrix.
        products = None if gram is None or test is None else gram[np.ix_(own, own)]
        fitted = method.fit(*stacked(trained, train, labels[train]), products)
        return fitted if test is None else fitted.predict(clips, test)

    method.learner.warm_up()
    steps = [(np.arange(len(labels)), None), *folds]
    size = len(trained) * features.matrix.nbytes
    done = Workers(workers.jobs).in_threads(work, None, steps, size)
    fitted, *answers = workers.track(
        done, len(steps), f"Training with --norm {method.normalizer.name}"
    )
    assert isinstance(fitted, FittedMethod)
    tested = np.concatenate([test for _, test in folds])
    kept = labels[tested] >= 0
    answer = Answer(*(np.concatenate(column)[kept] for column in zip(*answers, strict=True)))
    return Validated(fitted, np.flatnonzero(seen)[tested[kept]], answer, by_corpus, notes)


def _prepared(
    method: Method, features: Features, problem: Problem, copies: Sequence[Floats]
) -> list[Prepared]:
    return [prepare_corpora(method, replace(features, matrix=copy), problem)[0] for copy in copies]


def _folds(
    clips: Prepared, utterances: pd.DataFrame, labels: Ids
) -> tuple[list[tuple[Rows, Rows]], bool]:
    """Give folds without leaks, and whether they hold out whole corpora."""
    (_, speakers, corpora), separator = clips.normalized, Separator(utterances)
    folds = held_out_folds(
        speakers, corpora, labels, _SPEAKER_FOLDS, lambda a, b: separator.separate(a, b).train
    )
    if not folds:
        raise XcError(_why_no_folds(utterances))
    return folds, all(not np.isin(corpora[a], corpora[b]).any() for a, b in folds)


def _why_no_folds(utterances: pd.DataFrame) -> str:
    if utterances["person"].hasnans or utterances["person"].nunique() < 2:
        return (
            "Probabilities are calibrated on held-out speakers or corpora. Give a speaker id for "
            "every clip and at least two speakers, or a second corpus with the same classes."
        )
    return "A class comes from too few speakers to be tested. Leave it out with --classes."


def rate_and_validate(
    method: Method, features: Features, problem: Problem, copies: Sequence[Floats] = ()
) -> tuple[FittedRating, Ids, bool]:
    """Fit a rating on everything, and give each clip's when its corpus or speakers were held out.

    Also says whether those were whole corpora.
    """
    assert problem.rating
    assert problem.values is not None
    clips, seen, _ = prepare_corpora(method, features, problem)
    utterances, values = features.corpora.utterances[seen], problem.values[seen]
    folds, by_corpus = _folds(clips, utterances, problem.codes[seen])
    trained = [clips, *_prepared(method, features, problem, copies)]
    held_out = np.full(len(seen), np.nan)
    for train, test in folds:
        fitted = fit_rating(method, problem.rating, *stacked(trained, train, values[train]))
        held_out[np.flatnonzero(seen)[test]] = fitted.predict(clips, test)
    fitted = fit_rating(method, problem.rating, *stacked(trained, np.arange(len(values)), values))
    return fitted, held_out, by_corpus
