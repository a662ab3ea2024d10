"""What teaching adds to a model."""

from dataclasses import dataclass
from typing import NamedTuple

from xcorpus import Doubles, Floats, Ids
from xcorpus_models.teaching.correction import Correction


@dataclass(frozen=True)
class Teaching:
    """A taught model's parent and labels. Its card's corpora and scores are the first parent's."""

    parents: tuple[str, ...]
    """The model that was never taught, and then each taught one that this descends from."""
    label_files: tuple[str, ...]
    labels: dict[str, int]
    """How many it has learnt of each class."""
    parent_classes: tuple[str, ...]
    parent_priors: str


class Taught(NamedTuple):
    """A `Correction` to the first parent's log-probabilities, and the clips that it came from.

    For a lone clip, it gives logits for equal priors.
    """

    mixing: Doubles
    weights: Floats
    intercepts: Doubles
    features: Floats
    speakers: Ids
    labels: Ids
    shift: Doubles | None = None
    """How far the speaker's other clips moved the parent's scores in the collection, on average.
    The intercepts have made up for that already."""
    places: Doubles | None = None
    """Of the clips, so that a later lesson knows their audio however it is cut. See `places.py`."""

    def logits(self, features: Floats, scores: Doubles, trust: Doubles) -> Doubles:
        """Correct the parent's scores, which rest on each speaker's other clips by `trust`."""
        if self.shift is not None:
            scores = scores - trust[:, None] * self.shift
        return Correction(self.mixing, self.weights, self.intercepts).logits(features, scores)
