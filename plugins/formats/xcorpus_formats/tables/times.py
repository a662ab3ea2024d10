"""The start and end columns of a table, as seconds."""

import contextlib
import itertools
import re
import statistics
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from xcorpus import UnusableAudio, XcError, audio_info, is_missing
from xcorpus_formats.tables.reading import Columns

Segments = list[tuple[float | None, float | None]]

_NUMBER = re.compile(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?)\s*(s|sec|ms)?", re.I)
_CLOCK = re.compile(
    r"(?:(\d+) days?,? )?(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d*)?)", re.I
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_UNIT = re.compile(
    r"(?:[\W_]+|(?<=time)|(?<=start)|(?<=end)|(?<=set)|(?<=tion))(?:in[\W_]*)?(?:"
    r"(?P<s>(?:hh?[\W_]*)?(?:mm[\W_]*)?ss(?:[\W_]*m?s(?:ec)?)?|s|secs?|seconds)"
    r"|(?P<ms>ms|msecs?|millis(?:ec(?:ond)?s?)?)|(?P<min>mins?|minutes)|(?P<samples>samples?)"
    r"|(?P<frames>frames?|pal|ntsc|hh[\W_]*mm[\W_]*ss[\W_]*ff.*)"
    r")[\W_]*$"
)
_SECONDS = {"s": 1.0, "ms": 1e-3, "min": 60.0}
_FEWEST_TICKS = {"ms": 200, "samples": 1600}  # in a usual row
_FEW = 5  # rows, in which times may all be 0 or 1
_PROBED = 12  # rows whose times are compared with their files
_OVERSHOOT = 0.1  # seconds


def without_unit(name: str) -> tuple[str, str]:
    """Split a column's name in lower case: `start (ms)` is `start` and `ms`."""
    unit = _UNIT.search(name)
    return (name[: unit.start()], unit.lastgroup or "") if unit else (name, "")


def is_unsaid(cell: str) -> bool:
    """Whether a cell is empty or says so in words. Marks such as `####` may hide a number."""
    in_words = not cell or any(map(str.isalpha, cell))
    return (in_words and is_missing(cell)) or cell.lower() == "--undefined--"  # Praat's


def looks_like_times(cells: Sequence[str]) -> bool:
    """Say whether a column holds numbers or clock times, and not flags of 0 and 1."""
    some = set(itertools.islice((cell for cell in cells if not is_unsaid(cell)), 200))
    times = sum(seconds(cell) is not None or bool(re.fullmatch(r"[\d:;]+", cell)) for cell in some)
    return 2 * times > len(some) and not (some <= {"0", "1"} and len(cells) > _FEW)


def seconds(text: str, unit: float = 1.0) -> float | None:
    """Read a time. `unit` is the seconds that a bare 1 stands for. None if it is no time."""
    if time := _NUMBER.fullmatch(text):
        unit = _SECONDS.get(time[2].lower(), 1.0) if time[2] else unit
        value = float(time[1].replace(",", "."))
        return value if unit == 1 else round(value * unit, 9)
    if text.endswith("days"):  # pandas leaves the clock out of a column of whole days
        text += " 0:00"
    if time := _CLOCK.fullmatch(" ".join(text.split())):
        days, hours, minutes, rest = (float(n.replace(",", ".")) for n in time.groups("0"))
        return round(86_400 * days + 3600 * hours + 60 * minutes + rest, 9)
    return None


def segments(
    table: Columns,
    names: Mapping[str, str],
    unit: str | None = None,
    rate_of: Callable[[int], int] | None = None,
    *,
    points: bool = False,
) -> Segments:
    """Give each row's start and end, from the columns that `names` has for them or for a duration.

    An empty cell means that end of the file. `rate_of` gives a row's samples per second.
    With `points`, a row may have no length.
    """
    cells = {
        role: table.column(names[role]) for role in ("start", "end", "duration") if role in names
    }
    _check_decimal_mark(table, list(cells.values()))
    unit = unit or _unit_of_program(table)
    read = {
        role: _times(table, role, names[role], column, unit, rate_of)
        for role, column in cells.items()
    }
    blank: list[float | None] = [None] * len(table.numbers)
    starts, ends = read.get("start", blank), read.get("end", blank)
    if "duration" in read:
        ends = [
            None if length is None else round((start or 0) + length, 9)
            for start, length in zip(starts, read["duration"], strict=True)
        ]
    for row, (start, end) in enumerate(times := list(zip(starts, ends, strict=True))):
        if end is not None and end <= (start or 0) and not (points and end == start):
            raise XcError(f"{table.place(row)}: the end, {end:g} s, is not after the start.")
    if not points and 0 < max(filter(None, ends), default=0) < 0.05:
        raise XcError(
            f"All ends in {table.path} are below 0.05 s. If they are fractions of a day, as "
            "pandas writes a timedelta to a spreadsheet, multiply them by 86400."
        )
    return times


def check_times_fit(table: Columns, files: Sequence[Path], times: Segments) -> None:
    """Refuse times that mostly lie beyond their files: they are another recording's or unit's."""
    timed = [row for row, (start, end) in enumerate(times) if start or end]
    lengths: dict[int, float] = {}
    for row in timed[:: len(timed) // _PROBED + 1]:
        with contextlib.suppress(UnusableAudio):
            if length := audio_info(files[row]).seconds:
                lengths[row] = length
    reach = {row: times[row][1] or times[row][0] or 0 for row in lengths}
    beyond = [row for row, length in lengths.items() if reach[row] > length + _OVERSHOOT]
    if len(beyond) > max(1, len(lengths) / 2):
        row = beyond[0]
        raise XcError(
            f"{table.place(row)}: the segment runs to {reach[row]:g} s, past the end of the "
            f"{lengths[row]:.2f} s of {files[row].name}, and so do most. If the files are cut "
            "already, add --set table.start= --set table.end= to read them whole. If the times "
            "are not seconds, add --set table.time_unit=ms, or =samples."
        )


def _unit_of_program(table: Columns) -> str | None:
    """Whisper's tables count milliseconds and SpeechBrain's count samples, without saying so.

    Each is known by its header, and by whole numbers that as seconds would be far too long.
    """
    header = table.cells.keys()
    if header - {"speaker"} == {"start", "end", "text"}:
        unit, times = "ms", (table.cells["start"], table.cells["end"])
    elif header >= {"wav", "start", "stop"} and header & {"id", "key"}:
        unit, times = "samples", (table.cells["start"], table.cells["stop"])
    else:
        return None
    if not times[0] or not all(map(str.isdecimal, itertools.chain(*times))):
        return None
    usual = statistics.median(float(end) - float(start) for start, end in zip(*times, strict=True))
    return unit if usual >= _FEWEST_TICKS[unit] else None


def _times(
    table: Columns,
    role: str,
    name: str,
    cells: list[str],
    unit: str | None,
    rate_of: Callable[[int], int] | None,
) -> list[float | None]:
    unit = without_unit(name)[1] or unit or "s"
    if unit == "frames":
        raise XcError(
            f"The column '{name}' of {table.path} counts frames, whose length is unknown. Give "
            f"seconds, and name their column with --set table.{role}=COLUMN, or none with "
            f"--set table.{role}="
        )
    values = {text: seconds(text, _SECONDS.get(unit, 1.0)) for text in dict.fromkeys(cells)}
    for text, value in values.items():
        if value is None and not is_unsaid(text):
            remedy = f" If '{name}' is something else, add --set table.{role}="
            raise XcError(
                f"{table.place(cells.index(text))}: the {role} '{text:.60}' is not a time such as "
                f"1.25 or 0:01:30.5.{remedy if name != role else ''}"
            )
    times = list(map(values.__getitem__, cells))
    if unit == "samples" and rate_of:
        return [time and time / rate_of(row) for row, time in enumerate(times)]
    return times


def _check_decimal_mark(table: Columns, columns: list[list[str]]) -> None:
    """`1,250` is 1.25 s only if some other time shows that commas are decimal marks."""
    commas = [(row, text) for cells in columns for row, text in enumerate(cells) if "," in text]
    if commas and all(_THOUSANDS.fullmatch(text) for _, text in commas):
        row, text = min(commas)
        raise XcError(
            f"{table.place(row)}: '{text}' could be {text.replace(',', '.')} s or "
            f"{text.replace(',', '')} s. Write times with a decimal point and no thousands mark."
        )
