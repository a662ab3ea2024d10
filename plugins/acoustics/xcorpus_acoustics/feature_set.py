"""A feature set as a declaration of which functionals apply to which contours."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from xcorpus import FeatureExtractor, Floats

_FEWEST_FRAMES = 8  # those of the shortest clip


class Block(NamedTuple):
    """Every one of some functionals on every one of some contours, contour by contour."""

    contours: Sequence[str]
    functionals: Mapping[str, str]
    """What follows the contour in a column's name, and the functional that fills the column."""
    skip_zeros: bool = False
    """Whether frames whose value is zero, such as the unvoiced ones of F0, are left out."""
    dropped: int = 0
    """How many frames at the end are left out, as long as eight remain."""


class FeatureSet(FeatureExtractor):
    """An extractor whose subclasses give `blocks`, `contours` and `group`."""

    blocks: ClassVar[Sequence[Block]]

    def contours(self, signal: Floats) -> Mapping[str, Floats]:
        """Compute the contours that the blocks name, all of one length."""
        raise NotImplementedError

    def group(self, contour: str) -> str:
        """Give the group of a contour's features."""
        raise NotImplementedError

    def names(self) -> list[str]:
        return [
            f"{c}_{f}" for block in self.blocks for c in block.contours for f in block.functionals
        ]

    def groups(self) -> list[str]:
        return [
            self.group(c)
            for block in self.blocks
            for c in block.contours
            for _ in block.functionals
        ]

    def extract(self, signal: Floats) -> Floats:
        import numpy as np

        from xcorpus_acoustics.functionals import summarize

        contours = self.contours(signal)
        parts = []
        for block in self.blocks:
            rows = np.array([contours[name] for name in block.contours])
            rows = rows[:, : max(rows.shape[1] - block.dropped, _FEWEST_FRAMES)]
            functionals = tuple(block.functionals.values())
            parts.append(summarize(rows, functionals, skip_zeros=block.skip_zeros).ravel())
        return np.concatenate(parts)
