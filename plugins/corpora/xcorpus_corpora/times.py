"""The start and end columns of a table, as seconds."""

import re
from collections.abc import Sequence

from xcorpus import Row, XcError

_SECONDS = re.compile(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?)\s*(?:s|sec)?", re.I)
_CLOCK = re.compile(
    r"(?:(\d+) days?,? )?(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d*)?)", re.I
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def segments(rows: Sequence[Row]) -> list[tuple[float | None, float | None]]:
    """Give each row's start and end. An empty cell means that end of the file."""
    _check_decimal_mark(rows)
    times = [(_seconds(row, "start"), _seconds(row, "end")) for row in rows]
    for row, (start, end) in zip(rows, times, strict=True):
        if end is not None and end <= (start or 0):
            raise XcError(f"{row.place}: the end, {end:g} s, is not after the start.")
    return times


def _seconds(row: Row, column: str) -> float | None:
    if (text := row.cells[column]) in ("", "NaT"):
        return None
    if time := _SECONDS.fullmatch(text):
        return float(time[1].replace(",", "."))
    # pandas leaves the clock out of a column of whole days, such as one of zeros
    if time := _CLOCK.fullmatch(" ".join(text.split()) + " 0:00" * text.endswith("days")):
        days, hours, minutes, seconds = (float(n.replace(",", ".")) for n in time.groups("0"))
        return round(86_400 * days + 3600 * hours + 60 * minutes + seconds, 9)
    raise XcError(f"{row.place}: the {column} '{text}' is not a time such as 1.25 or 0:01:30.5.")


def _check_decimal_mark(rows: Sequence[Row]) -> None:
    """`1,250` is 1.25 s only if some other time shows that commas are decimal marks."""
    times = [(row, row.cells[key]) for row in rows for key in ("start", "end")]
    commas = [(row, text) for row, text in times if "," in text]
    if commas and all(_THOUSANDS.fullmatch(text) for _, text in commas):
        row, text = commas[0]
        raise XcError(
            f"{row.place}: '{text}' could be {text.replace(',', '.')} s or "
            f"{text.replace(',', '')} s. Write times with a decimal point and no thousands mark."
        )
