"""A file's vectors as a feature set."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import FeatureExtractor, Floats, Rows, Use, Workers, XcError
from xcorpus_formats.features.clip_ids import ClipIds
from xcorpus_formats.features.matching import Matches, match_clips
from xcorpus_formats.features.outside.label_leaks import columns_of_labels
from xcorpus_formats.features.outside.vectors import Vectors, listed


class FromFile(FeatureExtractor):
    """Looks clips up in a file. Their audio is still examined, so that copies are known."""

    def __init__(self, name: str, vectors: Vectors) -> None:
        self.name, self.version, self.vectors = name, vectors.digest, vectors

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FromFile) and vars(self) == vars(other)

    def names(self) -> list[str]:
        return self.vectors.names

    def groups(self) -> list[str]:
        return ["spectral"] * len(self.names())

    def covering(self, others: Sequence[FeatureExtractor]) -> FeatureExtractor:
        return ClipIds()

    def extract(self, signal: Floats) -> Floats:
        self.refuse_audio()

    def set_up(self, workers: Workers) -> None:
        self.refuse_audio()

    def refuse_audio(self) -> NoReturn:
        """Say that it cannot describe a signal."""
        raise XcError(
            f"{self.name} has features that were made elsewhere, so it cannot describe new or "
            "altered audio, as a model, --degrade and --augment must. Use an installed feature "
            "set, or make yours one with `xc new-plugin`."
        )

    def describe_use(self, use: Use) -> str:
        return (
            f"{len(self.names()):,} features that were made elsewhere and read from {self.name} "
            f"(SHA-256 {self.version[:12]})"
        )

    def look_up(self, utterances: pd.DataFrame) -> Floats:
        rows = self._rows(utterances, self._matches(utterances))
        if (rows < 0).any():
            self._refuse_missing(utterances[rows < 0], len(rows))
        return self._checked(utterances, rows)

    def check_before_extraction(self, utterances: pd.DataFrame) -> None:
        """Raise now what `look_up` would. A clip needs no vector if its audio is unusable."""
        rows = self._rows(utterances, self._matches(utterances))
        sound = np.append(np.isfinite(self.vectors.matrix).all(axis=1), False)
        lacking, unusable = utterances[~sound[rows]], []
        for label, place in zip(lacking.index, xcorpus.clip_places(lacking), strict=True):
            try:
                xcorpus.examine_audio(*place)
                break
            except xcorpus.UnusableAudio:
                unusable.append(label)
        if len(unusable) < len(lacking):
            self.look_up(utterances.drop(unusable))
        self._checked(utterances[sound[rows]], rows[sound[rows]])

    def notes(self, utterances: pd.DataFrame) -> Iterator[str]:
        """Say what is left out of the file, and what is in doubt."""
        vectors, matches = self.vectors, self._matches(utterances)
        if vectors.left_out:
            yield f"{self.name}: these columns are no features: {listed(vectors.left_out)}."
        shared = [n for n in vectors.names if xcorpus.column_called(utterances, n) in utterances]
        doubtful = list(dict.fromkeys([*vectors.whole, *shared]))
        if 0 < len(doubtful) < len(vectors.names):
            yield (
                f"{self.name}: these columns count as features, though they hold whole numbers or "
                f"the corpus has them too: {listed(doubtful)}. Leave out any that are none with "
                "--set feature-files.without=NAME."
            )
        if count := (matches.places < 0).sum():
            yield f"{self.name}: {count} rows name no usable clip of this run."
        rows = self._rows(utterances, matches)
        moved = (matches.folders[rows] == 0) & vectors.rows["written_with_folder"].to_numpy()[rows]
        if moved.any():
            yield (
                f"{self.name}: {moved.sum()} clips are matched by name though their folder "
                f"differs, as {utterances['file'].iloc[moved.argmax()]} is with "
                f"{vectors.rows['file'].iloc[rows[moved.argmax()]]}."
            )

    def _matches(self, utterances: pd.DataFrame) -> Matches:
        return match_clips(self.vectors.rows, utterances, self.vectors.source)

    def _rows(self, utterances: pd.DataFrame, matches: Matches) -> Rows:
        """Give each clip's row, or -1. Of several, those nearest by path count, and must agree."""
        matched = np.flatnonzero(matches.places >= 0)
        clips, folders = matches.places[matched], matches.folders[matched]
        rows, nearest = np.full((2, len(utterances)), -1, np.intp)
        np.maximum.at(nearest, clips, folders)
        matched, clips = matched[folders == nearest[clips]], clips[folders == nearest[clips]]
        rows[clips] = matched
        for row, clip in zip(*(x[rows[clips] != matched] for x in (matched, clips)), strict=True):
            one, other = self.vectors.matrix[[row, rows[clip]]]
            if not np.array_equal(one, other, equal_nan=True):
                raise XcError(
                    f"{self.vectors.source} has different vectors for "
                    f"{xcorpus.clip_names(utterances.iloc[[clip]])[0]}, in rows {row + 1} and "
                    f"{rows[clip] + 1}. Give each clip one row."
                )
        return rows

    def _checked(self, utterances: pd.DataFrame, rows: Rows) -> Floats:
        matrix, names = self.vectors.matrix[rows], self.names()
        if not (finite := np.isfinite(matrix)).all():
            faulty = np.flatnonzero(~finite.all(axis=1))
            raise XcError(
                f"{self.vectors.source} has empty, NaN or infinite values for {len(faulty)} clips. "
                f"The first is {xcorpus.clip_names(utterances.iloc[faulty[:1]])[0]}, in the column "
                f"'{names[finite[faulty[0]].argmin()]}'. Fill them in, or leave the column out "
                "with --set feature-files.without=NAME."
            )
        if leaking := [names[column] for column in columns_of_labels(matrix, utterances)]:
            raise XcError(
                f"In {self.vectors.source}, these columns hold the labels: {listed(leaking)}. "
                "They follow them in all or nearly all of a corpus's clips. "
                "Remove them, or leave them out with --set feature-files.without=NAME."
            )
        return matrix

    def _refuse_missing(self, missing: pd.DataFrame, total: int) -> NoReturn:
        raise XcError(
            f"{self.vectors.source} has no vector for {len(missing)} of the {total} clips: "
            f"{listed(xcorpus.clip_names(missing))}. Its rows name files such as "
            f"{self.vectors.rows['file'].iloc[0]}. Add the clips, with `start` and `end` for "
            "segments, or take them out of the corpus."
        )
