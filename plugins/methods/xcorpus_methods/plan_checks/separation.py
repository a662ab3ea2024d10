"""Notes on what published folds and `--apart` have on both sides, and what that leaves out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from xcorpus import RATINGS, Experiment, PlannedSplit, XcError, column_called
from xcorpus_methods.evaluators.emobox import read_folds
from xcorpus_methods.evaluators.published import Folds

_LABELS = ("label", "emotion", "arousal", "valence", *RATINGS)


def published_notes(
    splits: Sequence[PlannedSplit], utterances: pd.DataFrame, evaluator: Folds
) -> Iterator[str]:
    """Count the speakers that published folds put on both sides, and the clips that they miss."""
    for corpus, listed in read_folds(evaluator.emobox, utterances).items():
        if listed.absent:
            yield (
                f"{len(listed.absent)} clips in EmoBox's folds are not among {corpus}'s usable "
                f"ones, such as {listed.absent[0]}."
            )
    people = utterances["person"].factorize()[0]
    for split in splits:
        if split.evaluator != Folds.name or split.name.endswith("as published"):
            continue
        tested = np.unique(people[np.concatenate([fold.test for fold in split.folds])])
        shared = np.intersect1d(tested, people[split.same_speaker])
        remedy = "--set folds.as_published=true also gives the score with them"
        if evaluator.as_published:
            remedy = "The score 'as published' keeps them, and so says nothing of new speakers"
        if len(shared):
            yield (
                f"{split.title}: the published folds have {len(shared)} of the {len(tested)} test "
                f"speakers on both sides. Their training clips are left out. {remedy}."
            )
        else:
            yield f"{split.title}: the published folds have no speaker on both sides."


def check_apart(experiment: Experiment, utterances: pd.DataFrame) -> None:
    """Refuse to let labels choose the folds."""
    for name in experiment.apart:
        column = column_called(utterances, name).removeprefix("own_")
        if column in _LABELS or column.startswith("votes_"):
            raise XcError(f"--apart {name} would split by the labels. Name another column.")


def apart_notes(
    experiment: Experiment, splits: Sequence[PlannedSplit], utterances: pd.DataFrame
) -> Iterator[str]:
    """Say how many folds `--apart` makes, what they train on, and where it cannot act."""
    named = " and ".join(experiment.apart)
    for split in splits:
        if not split.problems or split.name.endswith("as published"):
            continue
        sides = np.concatenate([split.trained, *(fold.test for fold in split.folds)])
        scopes = utterances["scope"].to_numpy()
        if not set(scopes[split.trained]) & set(scopes[utterances["corpus"] == split.test]):
            yield (
                f"{split.title}: --apart changes nothing, as a value of {named} belongs to its "
                "corpus."
            )
            continue
        sizes = [len(fold.train) for fold in split.folds]
        span = f"{min(sizes)}" if min(sizes) == max(sizes) else f"{min(sizes)} to {max(sizes)}"
        yield (
            f"{split.title}: this runs as {len(sizes)} folds. Each trains on {span} of the "
            f"{len(split.trained)} training clips, leaving out those that share a speaker or a "
            f"value of {named} with its test clips."
        )
        for name in experiment.apart:
            values = utterances[column_called(utterances, name)].iloc[np.unique(sides)]
            if count := values.isna().sum():
                yield f"{split.title}: {count} clips have no {name}, so are not kept apart by it."
