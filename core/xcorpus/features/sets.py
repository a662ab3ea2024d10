"""A feature set as users name it: one extractor, or several joined with `+`."""

import contextlib
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from xcorpus.audio.preparation import prepare_as_saved, prepare_audio
from xcorpus.errors import XcError, blaming
from xcorpus.features.cache import FeatureCache, Outcome
from xcorpus.features.extractor_calls import checked_vectors
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components
from xcorpus.system.argument_types import typed

DEFAULT_FEATURES = "is12"
"""The feature set without `--features`."""
FILES = "feature-files"
"""The component that reads features which were made elsewhere."""


@dataclass(frozen=True)
class FeatureSet:
    """Extractors whose vectors stand side by side."""

    parts: Sequence[FeatureExtractor]
    keep_pauses: bool = False
    """Whether they also hear the silence or room noise at a clip's ends."""
    columns: tuple[int, ...] | None = None
    """The features that are kept, if not all. See `Features.only`."""

    @property
    def name(self) -> str:
        """The name that `--features` takes, with any columns that are kept, as in `pros[0 3 4]`."""
        kept = f"[{' '.join(map(str, self.columns))}]" if self.columns else ""
        return "+".join(part.name for part in self.parts) + kept

    @staticmethod
    def parse(name: str) -> tuple[list[str], tuple[int, ...] | None]:
        """Undo `name`: give the parts' names and `columns`. The parts need not be installed."""
        kept = re.fullmatch(r"(.*)\[(\d+(?: \d+)*)\]", name)
        names = [part.strip() for part in (kept[1] if kept else name).split("+")]
        return names, tuple(map(int, kept[2].split())) if kept else None

    def names(self) -> list[str]:
        """Name each feature. If parts share a name, all are prefixed with their part's."""
        names = [name for part in self.parts for name in part.names()]
        if len(set(names)) < len(names):
            names = [f"{part.name}.{name}" for part in self.parts for name in part.names()]
        return self._kept(names)

    def groups(self) -> list[str]:
        """Give each feature's group."""
        return self._kept([group for part in self.parts for group in part.groups()])

    def weights(self) -> Floats | None:
        """Give factors for standardised features under which every part has the same variance.

        Their mean square is 1, so that the classifier's C keeps its meaning. One part needs none.
        """
        if len(self.parts) == 1 or self.columns:
            return None
        sizes = np.array([len(part.names()) for part in self.parts])
        return np.repeat(np.sqrt(sizes.mean() / sizes), sizes).astype(np.float32)

    @typed
    def extract(self, samples: ArrayLike, rate: float, *, cached: bool = False) -> Floats:
        """Describe float samples as they would be described if they were read from a file.

        If `cached`, the vector is kept in the cache under the content of the samples.
        """
        vectors = []
        for part in self.parts:
            prepare = prepare_as_saved if part.as_saved else prepare_audio
            signal = prepare(samples, rate, keep_pauses=self.keep_pauses)
            vectors.append((self._cached if cached else self._vector)(part, signal))
        return np.concatenate(vectors)[list(self.columns) if self.columns else slice(None)]

    def _vector(self, part: FeatureExtractor, signal: Floats) -> Floats:
        return checked_vectors(part, [signal.copy()], ["the signal"])[0]

    def _cached(self, part: FeatureExtractor, signal: Floats) -> Floats:
        cache = FeatureCache(part, self.keep_pauses)
        key = hashlib.sha256(signal.tobytes()).hexdigest()[:40]
        if (stored := cache.get(key)) and stored.vector is not None:
            return stored.vector
        vector = self._vector(part, signal)
        with contextlib.suppress(XcError):  # on a read-only disk it is merely slower
            cache.put(key, Outcome(vector))
        return vector

    def _kept(self, values: list[str]) -> list[str]:
        return [values[column] for column in self.columns] if self.columns else values


@typed
def feature_set(
    name: str, components: Components | None = None, *, keep_pauses: bool = False
) -> FeatureSet:
    """Look up `is12`, a file of features, or a joined set such as `is12+pros`.

    ```python
    vector = xcorpus.feature_set("pros").extract(np.sin(np.arange(8000) / 9), 16_000)
    assert vector.shape == (15,)
    ```
    """
    names, columns = FeatureSet.parse(name)
    if len(set(names)) < len(names):
        raise XcError(f"--features {name} names a set twice.")
    components = components or Components()
    parts = []
    for each in names:
        if plugins().get("format", FILES).names_a_file(each):
            parts.append(part := components.get("format", FILES).extractor(each))
        else:
            parts.append(part := components.get("features", each))
        with blaming("feature set", part.name):
            if not (list(part.names()) and part.version):
                raise XcError(f"The feature set '{part.name}' needs names and a version.")
    if columns and max(columns) >= sum(len(part.names()) for part in parts):
        raise XcError(f"--features {name} keeps a column that the set lacks. They count from 0.")
    return FeatureSet(parts, keep_pauses, columns)
