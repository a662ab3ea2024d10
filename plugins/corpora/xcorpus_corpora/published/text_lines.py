"""Reads label files whose lines hold fields between spaces or tabs."""

from collections.abc import Iterator
from pathlib import Path

import xcorpus


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each line that is not blank, stripped, after its place: `a.par, line 7`."""
    for number, line in enumerate(xcorpus.read_text(path)[0].split("\n"), start=1):
        if line := line.strip():
            yield f"{path}, line {number}", line
