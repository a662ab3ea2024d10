"""Databases in audEERING's audformat."""

from dataclasses import dataclass
from pathlib import Path

from xcorpus import Clip, Corpus, hookimpl


@dataclass
class Audformat(Corpus):
    """A database in audformat: db.yaml with CSV or Parquet tables, of files or of segments."""

    name = "audformat"
    subsets = ("train", "dev", "test")

    emotion: str = "emotion"
    """The column, or the scheme of the column, that holds the labels."""
    speaker: str = "speaker"
    tables: tuple[str, ...] = ()
    """The tables to take clips from. By default, all that have the emotion column."""
    same_speakers: bool = False

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        from xcorpus_corpora.tables.audformat_database import Database

        return Database(path).clips(self.emotion, self.speaker, self.tables, subset)

    def rating_scale(self, path: Path) -> tuple[float, float] | None:
        from xcorpus_corpora.tables.audformat_database import Database

        return Database(path).rating_scale()

    def why_unlabelled(self, path: Path) -> str:
        from xcorpus_corpora.tables.audformat_database import Database

        return (
            f"{path} has no labels in a column '{self.emotion}'. Its columns: "
            f"{', '.join(Database(path).column_names()) or 'none'}. "
            "Name the right one with --set audformat.emotion=COLUMN."
        )


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Audformat()]
