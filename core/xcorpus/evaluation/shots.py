"""Draws the labelled clips that `--shots` grants, never from the speakers being scored."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus.errors import XcError
from xcorpus.evaluation.separation import Separator
from xcorpus.hooks.component import Mask, Rows


class Lesson(NamedTuple):
    """Rows whose labels are granted, and the rows that are then scored."""

    shots: Rows
    scored: Rows


def lessons(
    utterances: pd.DataFrame, labelled: Mask, seed: int, test: Rows, count: int
) -> list[Lesson]:
    """Halve a test side's speakers, and draw for each half from the other.

    The draws follow from the seed and the clips' content. A larger one holds the smaller ones.
    """
    test = test[np.argsort(utterances["clip"].to_numpy()[test], kind="stable")]
    people, corpus = utterances["person"].iloc[test].factorize()[0], utterances["corpus"][test[0]]
    if people.min() < 0 or people.max() < 1:
        raise XcError(f"--shots needs an id for every clip of {corpus}, and two speakers to test.")
    random, separator = np.random.default_rng(seed), Separator(utterances)
    in_first = random.permutation(people.max() + 1)[people] % 2 == 0
    order = random.permutation(len(test))
    halves = []
    for half in (in_first, ~in_first):
        others = separator.separate(test[order][~half[order]], test[half]).train
        if len(others := others[labelled[others]]) < count:
            raise XcError(
                f"--shots {count} is more than the {len(others)} labelled clips that half the "
                f"speakers of {corpus} have."
            )
        halves.append(Lesson(others[:count], np.sort(test[half])))
    return halves
