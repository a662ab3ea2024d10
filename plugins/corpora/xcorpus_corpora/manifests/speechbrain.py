"""Makes a plain table of SpeechBrain's manifests."""

import json
import re
from dataclasses import replace

from xcorpus import Columns, XcError

_ROOT = re.compile(r"^(?:\{\w+\}|\$\w+)[/\\]")


def with_plain_files(table: Columns, name: str) -> Columns:
    """Take `{data_root}` for the table's folder, and give a nested part's samples their columns."""
    cells = table.cells[name]
    if not any(cell.startswith(("{", "$")) for cell in cells):
        return table
    parts = [_part(table, row, cell) for row, cell in enumerate(cells)]
    columns = {name: [_without_root(table, str(part["file"])) for part in parts]}
    if any(part.keys() & {"start", "stop"} for part in parts):
        for key in ("start", "stop"):
            columns[f"{key} (samples)"] = [str(part.get(key) or "") for part in parts]
    return replace(table, cells={**table.cells, **columns})


def _part(table: Columns, row: int, cell: str) -> dict[str, object]:
    if not cell.startswith('{"'):
        return {"file": cell}
    try:
        part: dict[str, object] = json.loads(cell)
    except ValueError:
        part = {}
    if "file" not in part:
        raise XcError(f"{table.place(row)}: {cell:.100} names no single `file`. Give a path.")
    return part


def _without_root(table: Columns, file: str) -> str:
    is_real = (root := _ROOT.match(file)) and (table.folder / root[0]).is_dir()
    return file if is_real else _ROOT.sub("", file)
