"""Makes plain tables of Label Studio's exports, whose cells hold JSON."""

import ast
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from xcorpus import Columns, XcError

_ANSWERS = ("choices", "labels", "taxonomy", "text", "rating", "number", "emo")  # SpeechBrain's
_TIMES = ("start", "end")


def is_full_export(table: Columns) -> bool:
    """Say whether the rows are tasks with their annotations, as in the format called JSON."""
    return {"data", "annotations"} <= table.cells.keys()


def of_tasks(table: Columns) -> Columns:
    """Give a row for each region of each annotation, or for the annotation if it has none."""
    rows: list[tuple[int, dict[str, Any]]] = []
    for at, cells in enumerate(zip(table.cells["data"], table.cells["annotations"], strict=True)):
        try:
            data, annotations = json.loads(cells[0]), json.loads(cells[1] or "[]")
            done = [each for each in annotations if not each.get("was_cancelled")]
            for annotation in done or [{}]:
                about = data | {"annotator": annotation.get("completed_by")}
                rows += [
                    (at, about | result) for result in _results(annotation.get("result") or [])
                ]
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise XcError(f"{table.place(at)} is not a task as Label Studio exports it.") from error
    return _table(table, rows)


def with_regions(table: Columns, name: str) -> Columns:
    """If a column's cells list regions, give each region a row with its start, end and label."""
    by_row = [_regions(cell) for cell in table.cells[name]]
    if not any(by_row):
        return table
    if clash := table.cells.keys() & set(_TIMES):
        raise XcError(f"{table.path} has regions in '{name}', and a column '{min(clash)}' too.")
    rows = []
    for at, regions in enumerate(by_row):
        row = {column: cells[at] for column, cells in table.cells.items()}
        rows += [(at, row | _region(region) | {name: _answer(region)}) for region in regions]
        rows += [] if regions else [(at, row)]
    return _table(table, rows)


def region_columns(table: Columns) -> dict[str, bool]:
    """Name the columns that list regions, and say whether these have labels."""
    labelled = {}
    for name, cells in table.cells.items():
        if "[{" in "".join(cells) and (first := next(filter(None, map(_regions, cells)), None)):
            labelled[name] = bool(first[0].keys() & {"labels", "choices"})
    return labelled


def single_values(table: Columns, name: str) -> list[str]:
    """Read a column in which a cell may be a list of one, or `{"choices": [one]}`."""
    cells = table.column(name)
    plain = {}
    for cell in dict.fromkeys(cells):
        value = _parsed(cell)
        value = _unwrapped(_answer(value) if isinstance(value, dict) else value)
        if isinstance(value, dict) or (isinstance(value, list) and value):
            raise XcError(
                f"{table.place(cells.index(cell))}: the {name} {cell:.100} holds several choices "
                "or other JSON, but a clip has one. Keep one in that cell."
            )
        plain[cell] = "" if value in (None, []) else str(value).strip()
    return list(map(plain.__getitem__, cells))


def _parsed(cell: str) -> Any:
    """Read JSON, or a list as pandas writes it into a CSV file. Other text stays as it is."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith(("[", "{")) else ():
        try:
            return value if isinstance(value := parse(cell), list | dict) else cell
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def _regions(cell: str) -> list[dict[str, Any]]:
    value = _parsed(cell)
    listed = value if isinstance(value, list) else [value]
    timed = all(isinstance(each, dict) and each.keys() >= set(_TIMES) for each in listed)
    return listed if timed else []


def _region(value: dict[str, Any]) -> dict[str, Any]:
    return {"start": value["start"], "end": value["end"], "region channel": value.get("channel")}


def _answer(value: dict[str, Any]) -> Any:
    bare = value.keys() <= {*_TIMES, "channel"}
    return next((value[key] for key in _ANSWERS if key in value), None if bare else value)


def _unwrapped(value: Any) -> Any:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def _results(results: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    whole: dict[str, Any] = {}
    regions: dict[object, dict[str, Any]] = {}
    for result in results:
        if value := result.get("value"):
            timed = value.keys() >= set(_TIMES)
            key = result.get("id"), value.get("start"), value.get("end")
            row = regions.setdefault(key, _region(value)) if timed else whole
            row[result["from_name"]] = _unwrapped(_answer(value))
    yield from (whole | region for region in regions.values() or [{}])


def _table(table: Columns, rows: list[tuple[int, dict[str, Any]]]) -> Columns:
    def text(value: Any) -> str:
        return (
            value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)
        )

    folded = [
        {str(name).strip().casefold(): value for name, value in row.items()} for _, row in rows
    ]
    names = dict.fromkeys(name for row in folded for name in row)
    cells = {name: [text(row.get(name)) for row in folded] for name in names}
    # Every region has channel 0 unless the channels were shown apart.
    if set(drawn_on := cells.pop("region channel", [])) - {"", "0"}:
        cells.setdefault(
            "channel", [cell and {"0": "left", "1": "right"}.get(cell, cell) for cell in drawn_on]
        )
    return replace(table, cells=cells, numbers=[table.numbers[at] for at, _ in rows])
