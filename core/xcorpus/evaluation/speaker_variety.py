"""Refuses per-speaker statistics for speakers who are unknown, or who show one emotion only."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from xcorpus.errors import XcError
from xcorpus.evaluation.plan import Trial
from xcorpus.hooks.normalizer import Normalizer


def check_normalizer(normalizer: Normalizer, utterances: pd.DataFrame, side: str) -> list[str]:
    """Refuse per-speaker statistics where they would be meaningless. Returns warnings."""
    if not normalizer.per_speaker:
        return []
    if nameless := int(utterances["person"].isna().sum()):
        raise XcError(
            f"{nameless} clips of {side} have no speaker id, which --norm {normalizer.name} needs. "
            "Fill in the speaker column, or use --norm corpus."
        )
    speakers = utterances.groupby(["corpus", "person"])["emotion"].agg(["nunique", "count", "size"])
    monotone = speakers[(speakers["nunique"] == 1) & (2 * speakers["count"] >= speakers["size"])]
    finding = (
        f"{len(monotone)} speakers of {side}, with {monotone['size'].sum()} of its "
        f"{len(utterances)} clips, show one emotion only, which --norm {normalizer.name} removes."
    )
    if monotone["size"].sum() > len(utterances) / 2 and normalizer.one_emotion == "stop":
        raise XcError(f"{finding} Use --norm corpus.")
    return [finding] if len(monotone) else []


def check_trials(
    normalizer: Normalizer, trials: Sequence[Trial], utterances: pd.DataFrame
) -> list[str]:
    """Check each side of each trial, on the clips that the normaliser will be handed."""
    if not normalizer.per_speaker:
        return []
    corpus = utterances["corpus"].to_numpy()
    checked: dict[tuple[tuple[str, ...], bytes], list[str]] = {}
    for trial in trials:
        handed = [problem.codes >= 0 for problem in trial.problems]
        if normalizer.statistics == "all":
            handed = [np.ones(len(corpus), bool)] if handed else []
        for side in (trial.train, (trial.test,)):
            for rows in (np.isin(corpus, side) & mask for mask in handed):
                if (key := (side, rows.tobytes())) not in checked:
                    checked[key] = check_normalizer(normalizer, utterances[rows], "+".join(side))
    return [note for notes in checked.values() for note in notes]
