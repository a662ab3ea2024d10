"""Reads label files whose lines hold fields between spaces or tabs."""

import io
from collections.abc import Iterator
from pathlib import Path


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each line that is not blank, stripped, after its place: `a.par, line 7`."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(
        path.read_bytes() or b" ", user_encodings=["utf-8", "latin-1"]
    ).unicode_markup
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if line := line.strip():
            yield f"{path}, line {number}", line
