"""Fits a method on whole corpora, and tries it on clips that were held out of other fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import (
    Answer,
    Doubles,
    Features,
    FittedMethod,
    Floats,
    Pipeline,
    Problem,
    Rows,
    Workers,
    XcError,
)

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
    method: Pipeline,
    features: Features,
    problem: Problem,
    workers: Workers,
    copies: Sequence[Floats] = (),
) -> Validated:
    """Fit on everything, and once more without each corpus, or else each group of speakers.

    Each clip's `copies`, from `degraded_copies`, are trained on whenever it is.
    """
    clips, seen, notes = xcorpus.prepare_corpora(method, features, problem, copies)
    utterances, codes = features.corpora.utterances[seen], problem.codes[seen]
    labels = codes if problem.values is None else problem.values[seen]
    (_, speakers, corpora), separator = features.side(), xcorpus.Separator(utterances)
    speakers, corpora = speakers[seen], corpora[seen]
    folds = xcorpus.held_out_folds(
        speakers, corpora, codes, _SPEAKER_FOLDS, lambda a, b: separator.separate(a, b).train
    )
    if not folds:
        raise XcError(_why_no_folds(utterances))

    def work(_: None, fold: tuple[Rows, Rows | None]) -> FittedMethod | Answer:
        train, test = fold
        if test is None:  # a run's fit to the last bit, and a run that fits once shares no matrix
            return method.fit(clips, train, labels[train])
        return method.fit(clips.reused(codes >= 0), train, labels[train]).predict(clips, test)

    steps = [(np.arange(len(labels)), None), *folds]
    size = (1 + len(copies)) * features.matrix.nbytes
    done = Workers(workers.jobs).in_threads(work, None, steps, size)
    title = f"Training with --norm {method.normalizer.name}"
    fitted, *answers = workers.track(done, len(steps), title)
    assert isinstance(fitted, FittedMethod)
    tested = np.concatenate([test for _, test in folds])
    kept = codes[tested] >= 0
    answer = Answer(*(np.concatenate(column)[kept] for column in zip(*answers, strict=True)))
    by_corpus = not any(np.isin(corpora[train], corpora[test]).any() for train, test in folds)
    return Validated(fitted, np.flatnonzero(seen)[tested[kept]], answer, by_corpus, notes)


def rate_and_validate(
    method: Pipeline, features: Features, problem: Problem, copies: Sequence[Floats] = ()
) -> tuple[FittedMethod, Doubles, bool]:
    """Fit a rating on everything, and give each clip's when its corpus or speakers were held out.

    Also says whether those were whole corpora.
    """
    validated = fit_and_validate(method, features, problem, Workers(1), copies)
    held_out = np.full(len(problem.codes), np.nan)
    held_out[validated.rows] = validated.answer.labels
    return validated.fitted, held_out, validated.by_corpus


def _why_no_folds(utterances: pd.DataFrame) -> str:
    if utterances["person"].hasnans or utterances["person"].nunique() < 2:
        return (
            "Probabilities are calibrated on held-out speakers or corpora. Give a speaker id for "
            "every clip and at least two speakers, or a second corpus with the same classes."
        )
    return "A class comes from too few speakers to be tested. Leave it out with --classes."
