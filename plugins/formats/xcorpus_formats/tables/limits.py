"""How large a table may be, once what its format abbreviates is written out."""

from pathlib import Path

from xcorpus import XcError

LARGEST_TABLE = 500 * 2**20
"""Bytes of text. The audio and embeddings in a Parquet file do not count."""

MOST_ROWS = 2_000_000

MOST_COLUMNS = 10_000
"""Room for a table that holds the 6,373 ComParE features too."""

MOST_CELLS = 50_000_000
"""In a Parquet file, or in one sheet from its first cell to its last filled row and column."""

FEW_CELLS = 2_000_000
"""These are read quickly however many are empty."""

SPARSEST = 50
"""Cells for each filled one, in a larger table."""


def check_size(path: Path, size: int) -> None:
    """Refuse more bytes of text than a table may hold."""
    if size > LARGEST_TABLE:
        raise XcError(f"{path} holds more than {LARGEST_TABLE >> 20} MB. Drop columns or split it.")


def check_shape(path: Path, rows: int = 0, columns: int = 0, filled: int | None = None) -> None:
    """Refuse too many rows or columns, and a large table in which few cells are written."""
    if rows > MOST_ROWS:
        raise XcError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")
    if columns > MOST_COLUMNS:
        raise XcError(f"{path} has more than {MOST_COLUMNS:,} columns. Drop those not needed.")
    if filled is not None and rows * columns > max(FEW_CELLS, SPARSEST * filled):
        raise XcError(
            f"{path} has more than {FEW_CELLS:,} cells, nearly all empty. Drop the columns that "
            "are not needed."
        )
