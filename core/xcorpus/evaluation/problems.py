"""Which classes are told apart, and each clip's class among them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xcorpus.corpus.ratings import scaled_ratings
from xcorpus.errors import XcError, blaming
from xcorpus.experiment import Experiment
from xcorpus.hooks.component import Ids, Rows
from xcorpus.hooks.others import Classes, Rating
from xcorpus.hooks.settings import Components


@dataclass(frozen=True)
class Problem:
    """A task's classes, sorted, and each row's place among them (-1 for none)."""

    task: str
    classes: Classes
    codes: Ids
    rating: Rating | None = None
    """If it is one, the rated clips make its one class."""
    values: Ids | None = None
    """Each row's rating, on the scale that the corpora share."""

    def counts(self, rows: Rows) -> Ids:
        """Count the clips of each class among some rows."""
        return np.bincount(self.codes[rows] + 1, minlength=len(self.classes.names) + 1)[1:]


class Problems:
    """Asks an experiment's tasks for their problems on one utterance table."""

    def __init__(
        self, experiment: Experiment, utterances: pd.DataFrame, components: Components
    ) -> None:
        self._experiment, self._utterances, self._components = experiment, utterances, components
        self._wanted = np.ones(len(utterances), bool)
        if experiment.classes:
            self._wanted = utterances["emotion"].isin(experiment.classes).to_numpy()
            if absent := set(experiment.classes) - set(utterances["emotion"]):
                known = ", ".join(sorted(utterances["emotion"].dropna().unique()))
                raise XcError(f"No corpus has the class '{min(absent)}'. They have: {known}.")
        self._run = utterances[self._wanted]
        self._columns: dict[str, tuple[Ids, list[str]]] = {}

    def between(self, train: Rows, test: Rows) -> list[Problem]:
        """List the problems for two sides."""
        sides = [self._utterances.iloc[rows[self._wanted[rows]]] for rows in (train, test)]
        found = []
        for name in self._experiment.tasks:
            task = self._components.get("task", name)
            with blaming("task", name):
                asked = task.problems(*sides, self._experiment.classes, self._run)
                found += [
                    self._rated(name, one) if isinstance(one, Rating) else self._coded(name, one)
                    for one in asked
                ]
        return found

    def _rated(self, task: str, rating: Rating) -> Problem:
        values = np.where(self._wanted, scaled_ratings(self._utterances, rating.dimension), np.nan)
        classes = Classes(f"{rating.dimension}_rating", (rating.dimension,))
        return Problem(task, classes, -np.isnan(values).astype(np.int16), rating, values)

    def _coded(self, task: str, classes: Classes) -> Problem:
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


def problems_of(
    experiment: Experiment, utterances: pd.DataFrame, components: Components
) -> list[Problem]:
    """List the problems that an experiment's tasks pose on whole corpora, outside any split."""
    rows = np.arange(len(utterances))
    return Problems(experiment, utterances, components).between(rows, rows)
