"""Reads the names that xc gives to parts of files, as `a.wav#t=0.25,1&channel=left`."""

import os
from collections.abc import Mapping
from dataclasses import replace

from xcorpus import Columns
from xcorpus_formats import FRAGMENT


def with_fragments_apart(table: Columns, names: Mapping[str, str]) -> Columns:
    """Move times and channels from the file column into columns, unless the table has those."""
    files = table.cells[names["file"]]
    fragments = {
        file: match
        for file in files
        if (match := FRAGMENT.search(file)) and not os.path.exists(table.folder / file)  # noqa: PTH110
    }
    if not fragments:
        return table
    cells = {
        names["file"]: [
            file[: fragments[file].start()] if file in fragments else file for file in files
        ]
    }
    for role in ("start", "end", "channel"):
        name = names.get(role, role)
        given = table.cells.get(name, [""] * len(files))
        filled = [
            cell or (file in fragments and fragments[file][role]) or ""
            for cell, file in zip(given, files, strict=True)
        ]
        cells |= {name: filled} if any(filled) else {}
    return replace(table, cells={**table.cells, **cells})
