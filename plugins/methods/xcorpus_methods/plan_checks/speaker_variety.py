"""Refuses per-speaker statistics for speakers who are unknown, or who show one class only."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from xcorpus import Ids, Normalizer, PlannedSplit, Problem, XcError
from xcorpus_methods.normalizers.speaker_classes import classes_per_speaker


def check_speakers(
    normalizer: Normalizer,
    utterances: pd.DataFrame,
    side: Sequence[str],
    problems: Iterable[Problem],
) -> list[str]:
    """Refuse per-speaker statistics of some corpora where they would be meaningless, or warn."""
    if not normalizer.per_speaker:
        return []
    rows, name = utterances["corpus"].isin(side).to_numpy(), "+".join(side)
    clips = utterances[rows]
    nameless = clips["person"].isna().to_numpy()
    speakers = clips.groupby(["corpus", "person"], dropna=False).ngroup().to_numpy()
    unlabelled = np.bincount(speakers, clips["emotion"].isna().to_numpy())
    unknown = 2 * unlabelled > np.bincount(speakers)  # their other clips may show anything
    worst = 0.0, ""
    for problem in problems:
        codes: Ids = problem.codes[rows]
        if problem.values is not None and (codes >= 0).any():
            values = problem.values[rows]
            codes = np.where(codes >= 0, values > np.nanmean(values), -1)
        if lacking := int((nameless & ((codes >= 0) | (normalizer.statistics == "all"))).sum()):
            raise XcError(
                f"{lacking} clips of {name} have no speaker id, which --norm {normalizer.name} "
                "needs. Fill in the speaker column, or use --norm corpus."
            )
        monotone = (classes_per_speaker(speakers, codes) == 1) & (~unknown | bool(problem.rating))
        count, total = int(monotone[speakers[codes >= 0]].sum()), int((codes >= 0).sum())
        if count > worst[0] * total:
            column, classes = problem.classes
            what = (
                "emotion" if column == "emotion" else f"level of {column.removesuffix('_rating')}"
            )
            worst = count / total, (
                f"{monotone.sum()} speakers of {name}, with {count} of its {total} clips in the "
                f"classes {', '.join(classes)}, show one {what} only, which --norm "
                f"{normalizer.name} removes."
            )  # fmt: skip
    share, finding = worst
    if share > 0.5 and normalizer.one_emotion == "stop":
        raise XcError(f"{finding} Use --norm auto or --norm corpus.")
    return [finding] if finding else []


def check_sides(
    normalizer: Normalizer, splits: Sequence[PlannedSplit], utterances: pd.DataFrame
) -> list[str]:
    """Check each side of each split once, for all the problems that it takes part in."""
    sides: dict[tuple[str, ...], dict[object, Problem]] = {}
    for split in splits:
        for side in (split.train, (split.test,)):
            sides.setdefault(side, {}).update({p.classes: p for p in split.problems})
    return [
        note
        for side, problems in sides.items()
        for note in check_speakers(normalizer, utterances, side, problems.values())
    ]
