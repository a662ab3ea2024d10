"""A feature set as a declaration of which functionals apply to which contours."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import ClassVar, NamedTuple

from xcorpus import FeatureExtractor, Floats, Rows

_FEWEST_FRAMES = 8  # those of the shortest clip
_AT_ONCE = 1 << 18  # values, which bounds the functionals' working memory


class Block(NamedTuple):
    """Every one of some functionals on every one of some contours, contour by contour."""

    contours: Sequence[str]
    functionals: Mapping[str, str]
    """What follows the contour in a column's name, and the functional that fills the column."""
    skip_zeros: bool = False
    """Whether frames whose value is zero, such as the unvoiced ones of F0, are left out."""
    dropped: int = 0
    """How many frames at the end are left out, as long as eight remain."""


class ContourRows(Mapping[str, Floats]):
    """Contours that are the rows of one matrix, from which a block is cut in one step."""

    def __init__(self, names: tuple[str, ...], matrix: Floats) -> None:
        self.names, self.matrix = names, matrix

    def __getitem__(self, name: str) -> Floats:
        row: Floats = self.matrix[_places(self.names, (name,))[0]]
        return row

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


class FeatureSet(FeatureExtractor):
    """An extractor whose subclasses give `blocks`, `contours` and `group`."""

    blocks: ClassVar[Sequence[Block]]
    batch_size = 16  # decoding between clips would push the kernels out of the processor's caches

    def contours(self, signal: Floats) -> Mapping[str, Floats]:
        """Compute the contours that the blocks name, all of one length."""
        raise NotImplementedError

    def group(self, contour: str) -> str:
        """Give the group of a contour's features."""
        raise NotImplementedError

    def names(self) -> tuple[str, ...]:
        return _names(type(self))

    def groups(self) -> tuple[str, ...]:
        return tuple(
            group
            for block in self.blocks
            for contour in block.contours
            for group in [self.group(contour)] * len(block.functionals)
        )

    def _rows(self, signal: Floats) -> Mapping[str, Floats]:
        return self.contours(signal)

    def extract(self, signal: Floats) -> Floats:
        return _vectors(self.blocks, [self._rows(signal)])[0]

    def extract_batch(self, signals: Sequence[Floats]) -> Sequence[Floats]:
        if type(self).extract is not FeatureSet.extract:  # a subclass's own must not be passed by
            return super().extract_batch(signals)
        return _vectors(self.blocks, [self._rows(signal) for signal in signals])


def _vectors(blocks: Sequence[Block], clips: Sequence[Mapping[str, Floats]]) -> list[Floats]:
    """Take each block through all the clips, so that its code stays in the processor's caches."""
    import numpy as np

    from xcorpus_acoustics.functionals import summarize

    parts: list[list[Floats]] = [[] for _ in clips]
    for block in blocks:
        functionals = tuple(block.functionals.values())
        for contours, pieces in zip(clips, parts, strict=True):
            frames = len(contours[block.contours[0]])
            kept, count = max(frames - block.dropped, _FEWEST_FRAMES), max(_AT_ONCE // frames, 1)
            for first in range(0, len(block.contours), count):
                names = block.contours[first : first + count]
                if isinstance(contours, ContourRows):
                    rows = contours.matrix[_places(contours.names, tuple(names)), :kept]
                else:
                    rows = np.array([contours[name] for name in names])[:, :kept]
                pieces.append(summarize(rows, functionals, skip_zeros=block.skip_zeros).ravel())
    return [np.concatenate(pieces) for pieces in parts]


@cache
def _names(kind: type[FeatureSet]) -> tuple[str, ...]:
    return tuple(
        f"{contour}_{suffix}"
        for block in kind.blocks
        for contour in block.contours
        for suffix in block.functionals
    )


@cache
def _places(names: tuple[str, ...], wanted: tuple[str, ...]) -> Rows:
    import numpy as np

    places = {name: place for place, name in enumerate(names)}
    return np.array([places[name] for name in wanted])
