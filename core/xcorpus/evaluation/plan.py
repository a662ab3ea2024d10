"""What an experiment will evaluate on an utterance table, checked before anything is trained."""

import functools
import typing
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import xcorpus
from xcorpus.corpus.ratings import RATINGS
from xcorpus.corpus.sources import parse_source
from xcorpus.corpus.utterances import DERIVED_COLUMNS, LABEL_COLUMNS, Corpora, column_called
from xcorpus.errors import XcError, blaming
from xcorpus.evaluation.problems import Problem, Problems
from xcorpus.evaluation.separation import Fold, Separator
from xcorpus.experiment import GIVEN, Experiment
from xcorpus.hooks.component import Rows
from xcorpus.hooks.evaluator import Evaluator, Kind, Split
from xcorpus.hooks.settings import Components

_SAFE_COLUMNS = [
    *("file", "start", "end", "channel", "channel_index", "speaker", "gender", "group"),
    *("partition", "split", *DERIVED_COLUMNS),
]
_IF_OTHERS = (
    "Corpora that share folders of audio share their speaker ids; if these are different people, "
    "give them different ids."
)


@dataclass(frozen=True)
class PlannedSplit:
    """One split, cleaned of leaks, with the problems to score on it."""

    evaluator: str
    train: tuple[str, ...]
    test: str
    name: str
    kind: str
    folds: Sequence[Fold]
    problems: Sequence[Problem]
    refolded: bool
    """Whether the sides are the same people, so that it runs as more folds than were proposed."""
    tuning: Sequence[tuple[Rows, Rows] | None]
    """For each fold, rows to train on and others to choose parameters on, if it has a dev set."""
    inner: Sequence[tuple[Rows, Rows]] = ()
    """In a sweep, folds within the training side, if that is the same for all test clips."""

    @property
    def title(self) -> str:
        """The split as messages name it."""
        sides = f"{'+'.join(self.train)} → {self.test}"
        return f"{sides} ({self.name})" if self.name else sides

    @functools.cached_property
    def trained(self) -> Rows:
        """The rows that any fold trains on."""
        return np.unique(np.concatenate([fold.train for fold in self.folds]))

    @functools.cached_property
    def same_speaker(self) -> Rows:
        """The rows that any fold left out of training for their speaker."""
        return np.unique(np.concatenate([fold.same_speaker for fold in self.folds]))

    @functools.cached_property
    def same_recording(self) -> Rows:
        """The rows that any fold left out of training for their audio."""
        return np.unique(np.concatenate([fold.same_recording for fold in self.folds]))


def plan(experiment: Experiment, corpora: Corpora, components: Components) -> list[PlannedSplit]:
    """List an experiment's splits, or raise `XcError` if it cannot give sound numbers."""
    utterances = corpora.utterances
    separator = Separator(utterances, experiment.apart)
    problems = Problems(experiment, utterances, components)
    planned: dict[tuple[tuple[str, ...], str, str, bytes], PlannedSplit] = {}
    for evaluator, split in _splits(experiment, corpora, components):
        if experiment.shots and split.test in split.train:  # its other speakers are trained on
            continue
        folds = [fold for train, test in split.folds for fold in separator.folds(train, test)]
        tested = np.concatenate([fold.test for fold in folds])
        if len(np.unique(tested)) < len(tested):
            raise XcError(f"The evaluator '{evaluator}' tests a clip twice within one split.")
        proposed = np.unique(np.concatenate([train for train, _ in split.folds]))
        own = PlannedSplit(
            evaluator,
            tuple(sorted(split.train)),
            split.test,
            " ".join(filter(None, [split.name, *(f"{name} apart" for name in experiment.apart)])),
            split.kind or _kind(split, utterances),
            folds,
            problems.between(proposed, tested),
            len(folds) > len(split.folds) and any(len(fold.same_speaker) for fold in folds),
            [None if split.dev is None else separator.tuning(fold, split.dev) for fold in folds],
        )
        _check_classes(own)
        corpus = utterances["corpus"]
        if gone := set(corpus.iloc[proposed]) - set(corpus.iloc[own.trained]):
            raise XcError(
                f"{own.title}: all of {min(gone)} has the test side's speakers or recordings, so "
                f"none of it could be trained on. Leave it out. {_IF_OTHERS}"
            )
        content = b"|".join(fold.train.tobytes() + fold.test.tobytes() for fold in folds)
        if experiment.sweep and len(folds) == 1 and own.problems and split.dev is None:
            own = replace(own, inner=xcorpus.inner_folds(utterances, folds[0].train, own.problems))
        planned.setdefault((own.train, own.test, own.name, content), own)
        if split.as_published:
            none, name = np.zeros(0, np.intp), f"{split.name} as published".strip()
            given = [Fold(np.setdiff1d(a, b), b, none, none) for a, b in split.folds]
            leaky = replace(own, name=name, folds=given, refolded=False, inner=())
            planned[own.train, own.test, name, content] = replace(leaky, tuning=[None] * len(given))
    if not any(split.problems for split in planned.values()):
        raise XcError(
            "There is nothing to evaluate: the evaluators need more corpora, or no two sides share "
            "two classes. `xc inspect` shows a corpus's labels. --shots needs a second corpus."
        )
    return _told_apart(list(planned.values()))


def proposed_splits(evaluator: Evaluator, utterances: pd.DataFrame) -> list[Split]:
    """Ask an evaluator, which sees no labels. Its folds come back as positions in rising order."""
    declared = [column_called(utterances, name) for name in np.ravel(evaluator.columns)]
    for name in declared:
        if name.removeprefix("own_") in (*LABEL_COLUMNS, *RATINGS) or name.startswith("votes_"):
            raise XcError(f"The evaluator '{evaluator.name}' may not see the labels in '{name}'.")
    table = utterances.filter([*dict.fromkeys(_SAFE_COLUMNS + declared)]).reset_index(drop=True)
    # A table's own order may follow its labels, and would then decide who shares a fold.
    places = table.filter(["corpus", "file", "start", "channel_index"])
    places["corpus"] = places["corpus"].factorize()[0]
    order = places.sort_values(list(places.columns), kind="stable").index.to_numpy()

    def positions(rows: Rows) -> Rows:
        rows = np.asarray(rows)
        return np.unique(order[rows]) if len(rows) else np.zeros(0, np.intp)

    doing = " on a table that has no labels, and of the corpora's own columns only its `columns`"
    with blaming("evaluator", evaluator.name, doing):
        splits = [
            split._replace(
                folds=[(positions(a), positions(b)) for a, b in split.folds],
                dev=None if split.dev is None else positions(split.dev),
            )
            for split in evaluator.splits(table.iloc[order].reset_index(drop=True))
        ]
    for split in splits:
        if not split.folds or split.kind not in (None, *typing.get_args(Kind)):
            raise XcError(
                f"Each split of the evaluator '{evaluator.name}' needs a fold, and no other kind "
                f"than {', '.join(typing.get_args(Kind))}."
            )
    return splits


def _splits(
    experiment: Experiment, corpora: Corpora, components: Components
) -> Iterator[tuple[str, Split]]:
    for name in experiment.evaluators:
        for split in proposed_splits(components.get("evaluator", name), corpora.utterances):
            yield name, split
    names = {source.argument: source.name for source in corpora.sources}
    corpus = corpora.utterances["corpus"].to_numpy()
    for transfer in experiment.transfers:
        *train, test = (names[parse_source(a).argument] for a in (*transfer.train, transfer.test))
        rows = np.flatnonzero(np.isin(corpus, train)), np.flatnonzero(corpus == test)
        yield GIVEN, Split(tuple(train), test, [rows])


def _kind(split: Split, utterances: pd.DataFrame) -> Kind:
    named = utterances["corpus"].isin([*split.train, split.test])
    if utterances.loc[named, "origin"].nunique() == 1:
        return "within"
    return "pairwise" if len(split.train) == 1 else "pooled"


def _told_apart(splits: list[PlannedSplit]) -> list[PlannedSplit]:
    """Name splits that would look alike: by their evaluator, or if that is one, by a number."""
    keys = [(split.train, split.test, split.name) for split in splits]
    alike, own = Counter(keys), Counter(zip(keys, (s.evaluator for s in splits), strict=True))
    seen: Counter[object] = Counter()
    named = []
    for key, split in zip(keys, splits, strict=True):
        seen[key, split.evaluator] += 1
        words = [
            split.evaluator * (alike[key] > own[key, split.evaluator]),
            split.name,
            str(seen[key, split.evaluator]) * (own[key, split.evaluator] > 1),
        ]
        named.append(replace(split, name=" ".join(filter(None, words))))
    return named


def _check_classes(split: PlannedSplit) -> None:
    shared = len(split.same_speaker) or len(split.same_recording)
    why = " once test speakers and recordings are left out" if shared else ""
    for problem in split.problems:
        train = np.array([problem.counts(fold.train) for fold in split.folds])
        test = np.array([problem.counts(fold.test) for fold in split.folds])
        if ((train.sum(axis=1) == 0) & (test.sum(axis=1) > 0)).any():
            raise XcError(
                f"{split.title}: no clips are left to train on{why}. Add other speakers, and give "
                f"each clip a speaker id. {_IF_OTHERS}"
            )
        for counts, side in ((train, f"training side{why}"), (test, "test side")):
            if not counts.sum(axis=0).all():
                name = problem.classes.names[counts.sum(axis=0).argmin()]
                raise XcError(
                    f"{split.title}: there is no clip of '{name}' on the {side}. Choose other "
                    "--classes, or use --task subsets."
                )
