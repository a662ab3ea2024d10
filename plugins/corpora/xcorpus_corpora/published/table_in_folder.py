"""Corpora whose layout is not published, so that a table in their folder must describe them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import Clip, Corpus, XcError, emotion_name
from xcorpus_corpora.tables.loader import table_clips
from xcorpus_formats import is_table

if TYPE_CHECKING:
    import pandas as pd


class TabledCorpus(Corpus):
    """Reads `NAME.csv`, or another kind of table with that name, in the corpus's folder."""

    labels: Sequence[str]
    """What the emotion column is expected to hold."""
    example: dict[str, str]
    """A row of the table, by required column."""
    hint = ""

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        return table_clips(self.table(path), list(self.example))

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        expected = {emotion_name(label) for label in self.labels}
        labelled = utterances.dropna(subset="label")[["label", "emotion"]].drop_duplicates()
        foreign = [
            label
            for label, emotion in labelled.itertuples(index=False)
            if expected.isdisjoint([emotion_name(label), emotion])
        ]
        if foreign:
            yield (
                f"the table has labels that the corpus does not: {', '.join(sorted(foreign))}. "
                f"Its own are {', '.join(self.labels)}."
            )

    def table(self, path: Path) -> Path:
        """Find the table, or say what to write."""
        if path.is_file():
            return path
        tables = sorted(
            file for file in path.iterdir() if file.stem.lower() == self.name and is_table(file)
        )
        if len(tables) > 1:
            raise XcError(f"{path} has both {tables[0].name} and {tables[1].name}. Keep one.")
        if not tables:
            raise XcError(
                f"The layout of {self.name} is not published, so write the table "
                f"{path / self.name}.csv (or .tsv or .xlsx), with a row for each clip:\n"
                f"  {','.join(self.example)}\n  {','.join(self.example.values())}\n"
                f"Paths are relative to the table. The emotions are {', '.join(self.labels)}. "
                f"{self.hint}Optional columns: gender, and start and end in seconds."
            )
        return tables[0]
