"""What users should know about an experiment's plan: the clips and classes that it leaves out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from xcorpus import LEVELS, Ids, PlannedSplit, Problem
from xcorpus_methods.plan_checks.levels import level_sources


def remarks(splits: Sequence[PlannedSplit], utterances: pd.DataFrame) -> Iterator[str]:
    """Say which clips and classes the splits leave out, and why."""
    copies = utterances[utterances.duplicated(["corpus", "recording"], keep=False)]
    for name, clips in copies.groupby("corpus", sort=False):
        conflicts = int((clips.groupby("recording")["emotion"].nunique() > 1).sum())
        yield (
            f"{name} holds the same recording more than once, and each copy is scored (extra "
            f"copies: {clips['recording'].duplicated().sum()}; recordings with two labels: "
            f"{conflicts}). `xc inspect` lists them."
        )
    corpus = utterances["corpus"].to_numpy()
    used: dict[str, Ids] = {}
    for split in splits:
        if not split.problems:
            yield f"{split.title} is not evaluated, as its sides share fewer than two classes."
        involved = np.isin(corpus, [*split.train, split.test])
        scored = np.zeros(len(utterances), bool)
        for problem in split.problems:
            scored |= problem.codes >= 0
            used[problem.task] = used.get(problem.task, False) | (involved & (problem.codes >= 0))
        causes = {"speaker": split.same_speaker, "audio": split.same_recording}
        if split.refolded:
            del causes["speaker"]
            yield (
                f"{split.title}: the two sides have the same speakers, so this runs as "
                f"{len(split.folds)} folds that each leave their test speakers out of training."
            )
        for what, rows in causes.items():
            if count := scored[rows].sum():
                yield (
                    f"{split.title}: {count} clips are left out of training, as their {what} is "
                    "also on the test side."
                )
        for name in sorted({name for p in split.problems for name in _unlearnable(split, p)}):
            yield f"{split.title}: a fold has no training clip of '{name}', so cannot predict it."
        if not all(len(rows) for sides in split.tuning for rows in sides or ()):
            yield f"{split.title}: dev has the other sides' speakers, so nothing is tuned on it."
    for name in sorted(
        {p.classes.column for split in splits for p in split.problems} & set(LEVELS)
    ):
        yield from level_sources(utterances, name)
    involved = np.isin(corpus, [name for split in splits for name in (*split.train, split.test)])
    unplaced = involved & np.logical_or.reduce(list(used.values()))
    for split in splits:
        for fold in split.folds:
            unplaced[np.concatenate(fold)] = False
    if unplaced.any():
        yield f"Clips that are on no side of any split: {unplaced.sum()}."
    for task, rows in used.items():
        left = utterances[involved & ~rows].groupby(["corpus", "emotion"]).size()
        parts = [
            f"{name}'s " + ", ".join(f"{emotion} ({n})" for (_, emotion), n in counts.items())  # type: ignore[misc,has-type]
            for name, counts in left.groupby(level="corpus")
        ]
        if parts:
            yield f"The task '{task}' leaves out {'; '.join(parts)}."


def _unlearnable(split: PlannedSplit, problem: Problem) -> set[str]:
    return {
        problem.classes.names[at]
        for fold in split.folds
        for at in np.flatnonzero(
            (problem.counts(fold.train) == 0) & (problem.counts(fold.test) > 0)
        )
    }
