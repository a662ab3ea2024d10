"""What an experiment will evaluate on an utterance table, checked before anything is trained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xcorpus.corpus.sources import parse_source
from xcorpus.corpus.utterances import Corpora
from xcorpus.errors import XcError
from xcorpus.evaluation.separation import Fold, Separator
from xcorpus.experiment import Experiment
from xcorpus.hooks.component import Ids, Rows
from xcorpus.hooks.evaluator import Split
from xcorpus.hooks.others import Classes
from xcorpus.hooks.settings import Components

_IF_OTHERS = (
    "Corpora that share folders of audio share their speaker ids; if these are different people, "
    "give them different ids."
)


@dataclass(frozen=True)
class Problem:
    """A classification problem of a task, and each row's class in it (-1 for none)."""

    task: str
    classes: Classes
    codes: Ids

    def counts(self, rows: Rows) -> Ids:
        """Count the clips of each class among some rows."""
        return np.bincount(self.codes[rows] + 1, minlength=len(self.classes.names) + 1)[1:]


@dataclass(frozen=True)
class Trial:
    """One split, cleaned of leaks, with the problems to score on it."""

    evaluator: str
    train: tuple[str, ...]
    test: str
    folds: Sequence[Fold]
    problems: Sequence[Problem]

    @property
    def title(self) -> str:
        """The split as messages name it."""
        return f"{'+'.join(self.train)} → {self.test}"


def plan(experiment: Experiment, corpora: Corpora, components: Components) -> list[Trial]:
    """List an experiment's trials, or raise `XcError` if it cannot give sound numbers."""
    utterances = corpora.utterances
    wanted = np.ones(len(utterances), bool)
    if experiment.classes:
        wanted = utterances["emotion"].isin(experiment.classes).to_numpy()
        if absent := set(experiment.classes) - set(utterances["emotion"]):
            known = ", ".join(sorted(utterances["emotion"].dropna().unique()))
            raise XcError(f"No corpus has the class '{min(absent)}'. They have: {known}.")

    separator, coder = Separator(utterances), _Coder(utterances, wanted)
    run = utterances[wanted]
    trials: dict[tuple[tuple[str, ...], str, bytes], Trial] = {}
    for evaluator, split in _splits(experiment, corpora, components):
        folds = [separator.separate(_positions(a), _positions(b)) for a, b in split.folds]
        tested = np.concatenate([fold.test for fold in folds])
        if len(np.unique(tested)) < len(tested):
            raise XcError(f"The evaluator '{evaluator}' tests a clip twice within one split.")
        trained = np.unique(np.concatenate([_positions(a) for a, _ in split.folds]))
        sides = [utterances.iloc[rows[wanted[rows]]] for rows in (trained, tested)]
        problems = [
            coder.problem(task, classes)
            for task in experiment.tasks
            for classes in components.get("task", task).problems(*sides, experiment.classes, run)
        ]
        trial = Trial(evaluator, tuple(sorted(split.train)), split.test, folds, problems)
        _check_classes(trial)
        kept = np.concatenate([fold.train for fold in folds])
        if gone := set(utterances["corpus"].iloc[trained]) - set(utterances["corpus"].iloc[kept]):
            raise XcError(
                f"{trial.title}: all of {min(gone)} has the test side's speakers or recordings, so "
                f"none of it could be trained on. Leave it out. {_IF_OTHERS}"
            )
        content = b"|".join(fold.train.tobytes() + fold.test.tobytes() for fold in folds)
        trials.setdefault((trial.train, trial.test, content), trial)
    if not any(trial.problems for trial in trials.values()):
        raise XcError(
            "There is nothing to evaluate: the evaluators need more corpora, or no two sides share "
            "two classes. `xc inspect` shows a corpus's labels."
        )
    return list(trials.values())


def dropped(trial: Trial, cause: str) -> Rows:
    """Give the rows that any fold left out of training for one cause."""
    return np.unique(np.concatenate([getattr(fold, cause) for fold in trial.folds]))


class _Coder:
    def __init__(self, utterances: pd.DataFrame, wanted: Ids) -> None:
        self._utterances, self._wanted = utterances, wanted
        self._columns: dict[str, tuple[Ids, list[str]]] = {}

    def problem(self, task: str, classes: Classes) -> Problem:
        column, names = classes.column, tuple(sorted(classes.names))
        if joined := [name for name in names if "+" in name]:
            raise XcError(
                f"The class '{joined[0]}' has a +, which joins classes in the results. "
                "Rename it with --mapping."
            )
        if column not in self._columns:
            codes, values = pd.factorize(self._utterances[column].where(self._wanted))
            self._columns[column] = codes, list(values)
        codes, known = self._columns[column]
        recode = np.array([names.index(v) if v in names else -1 for v in (*known, None)], np.int16)
        return Problem(task, Classes(column, names), recode[codes])


def _splits(
    experiment: Experiment, corpora: Corpora, components: Components
) -> Iterator[tuple[str, Split]]:
    for name in experiment.evaluators:
        for split in components.get("evaluator", name).splits(corpora.utterances.copy()):
            yield name, split
    names = {source.argument: source.name for source in corpora.sources}
    corpus = corpora.utterances["corpus"].to_numpy()
    for transfer in experiment.transfers:
        *train, test = (names[parse_source(a).argument] for a in (*transfer.train, transfer.test))
        rows = np.flatnonzero(np.isin(corpus, train)), np.flatnonzero(corpus == test)
        yield "given", Split(tuple(train), test, [rows])


def _positions(rows: Rows) -> Rows:
    rows = np.asarray(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else np.sort(rows).astype(np.intp)


def _check_classes(trial: Trial) -> None:
    shared = any(len(fold.same_speaker) or len(fold.same_recording) for fold in trial.folds)
    why = " once test speakers and recordings are left out" if shared else ""
    for problem in trial.problems:
        train = np.array([problem.counts(fold.train) for fold in trial.folds])
        test = np.array([problem.counts(fold.test) for fold in trial.folds])
        if ((train.sum(axis=1) == 0) & (test.sum(axis=1) > 0)).any():
            raise XcError(
                f"{trial.title}: no clips are left to train on{why}. Use sides with different "
                f"speakers, or one table, which is then evaluated within itself. {_IF_OTHERS}"
            )
        for counts, side in ((train, f"training side{why}"), (test, "test side")):
            if not counts.sum(axis=0).all():
                name = problem.classes.names[counts.sum(axis=0).argmin()]
                raise XcError(
                    f"{trial.title}: there is no clip of '{name}' on the {side}. Choose other "
                    "--classes, or use --task subsets."
                )
