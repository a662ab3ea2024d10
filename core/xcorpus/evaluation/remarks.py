"""What users should know about an experiment's plan: the clips and classes that it leaves out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from xcorpus.evaluation.plan import Problem, Trial, dropped
from xcorpus.hooks.component import Ids


def remarks(trials: Sequence[Trial], utterances: pd.DataFrame) -> Iterator[str]:
    """Say which clips and classes the trials leave out, and why."""
    copies = utterances[utterances.duplicated(["corpus", "recording"], keep=False)]
    for name, clips in copies.groupby("corpus", sort=False):
        conflicts = int((clips.groupby("recording")["emotion"].nunique() > 1).sum())
        yield (
            f"{name} holds identical audio more than once, and each copy is scored (extra copies: "
            f"{clips['recording'].duplicated().sum()}; recordings with two labels: {conflicts}). "
            "`xc inspect` lists them."
        )
    corpus = utterances["corpus"].to_numpy()
    used: dict[str, Ids] = {}
    for trial in trials:
        if not trial.problems:
            yield f"{trial.title} is not evaluated, as its sides share fewer than two classes."
        involved = np.isin(corpus, [*trial.train, trial.test])
        scored = np.zeros(len(utterances), bool)
        for problem in trial.problems:
            scored |= problem.codes >= 0
            used[problem.task] = used.get(problem.task, False) | (involved & (problem.codes >= 0))
        for cause, what in (("same_speaker", "speaker"), ("same_recording", "audio")):
            if count := scored[dropped(trial, cause)].sum():
                yield (
                    f"{trial.title}: {count} clips are left out of training, as their {what} is "
                    "also on the test side."
                )
        for name in sorted({name for p in trial.problems for name in _unlearnable(trial, p)}):
            yield f"{trial.title}: a fold has no training clip of '{name}', so cannot predict it."
    involved = np.isin(corpus, [name for trial in trials for name in (*trial.train, trial.test)])
    for task, rows in used.items():
        left = utterances[involved & ~rows].groupby(["corpus", "emotion"]).size()
        parts = [
            f"{name}'s " + ", ".join(f"{emotion} ({n})" for (_, emotion), n in counts.items())  # type: ignore[misc,has-type]
            for name, counts in left.groupby(level="corpus")
        ]
        if parts:
            yield f"The task '{task}' leaves out {'; '.join(parts)}."


def _unlearnable(trial: Trial, problem: Problem) -> set[str]:
    return {
        problem.classes.names[at]
        for fold in trial.folds
        for at in np.flatnonzero(
            (problem.counts(fold.train) == 0) & (problem.counts(fold.test) > 0)
        )
    }
