"""Numbers, lists and users' text as the report writes them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

MISSING = "–"
MINUS = "\N{MINUS SIGN}"

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: object) -> str:
    """Spell out control codes, which would break XML or reorder text. Line breaks go."""
    return _CONTROL.sub(lambda c: " " if c[0] in "\t\n\r" else ascii(c[0])[1:-1], str(text))


def listed(items: Iterable[object], most: int | None = None) -> str:
    """Write `a, b and c`, without repeats. Those after the first `most` are only counted."""
    words = list(dict.fromkeys(map(str, items)))
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write `1 clip` or `1,200 clips`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(names: Iterable[object], noun: str = "") -> str:
    """Write `“a” and “b”`, or with a noun `the tasks “a” and “b”`."""
    words = dict.fromkeys(f"“{name}”" for name in names)
    return f"the {noun}{'s' if len(words) > 1 else ''} {listed(words)}" if noun else listed(words)


def number(value: float, metric: str = "uar", *, signed: bool = False) -> str:
    """Write a UAR or any other share in percent without the unit, and a CCC as a fraction."""
    if math.isnan(value):
        return MISSING
    shown, decimals = (100 * value, 1) if metric == "uar" else (value, 3)
    return f"{shown:{'+' if signed else ''}z.{decimals}f}".replace("-", MINUS)


def span(low: float, high: float, metric: str = "uar", *, signed: bool = False) -> str:
    """Write an interval."""
    if math.isnan(low):
        return "no interval"
    joint = "–" if metric == "uar" and not signed else " to "
    return joint.join(number(end, metric, signed=signed) for end in (low, high))


def with_interval(ends: Sequence[float], metric: str = "uar", *, signed: bool = False) -> str:
    """Write a value, a low and a high end as `71.2 (66.0–76.4)`."""
    value, low, high = ends
    return f"{number(value, metric, signed=signed)} ({span(low, high, metric, signed=signed)})"


def unit(metric: str) -> str:
    """Name a score as an axis or a title does."""
    return "UAR in %" if metric == "uar" else "CCC"


def units(rows: Any) -> str:
    """Say which scores a table's rows hold."""
    if rows["metric"].nunique() > 1:
        return "UAR is in percent, and CCC a fraction."
    return f"Scores are {unit(rows['metric'].iloc[0])}."


def scored(row: Mapping[Any, Any]) -> str:
    """Write a row's score with its interval."""
    return with_interval([row[key] for key in SCORE], row["metric"])


def difference(row: Mapping[Any, Any], columns: Sequence[str] = ()) -> str:
    """Write a row's difference, or that in some other `columns`, with its interval."""
    ends = [row[key] for key in columns or DIFFERENCE]
    return "" if math.isnan(ends[0]) else with_interval(ends, row["metric"], signed=True)


SCORE = ["score", "score_low", "score_high"]
DIFFERENCE = ["difference", "difference_low", "difference_high"]
INTERVALS = "In brackets: 95% interval over speakers."
BOLD = "The best of each column is bold."
SEEDS = (
    "If a method draws random numbers, the interval also holds its variation over seeds, and is "
    "given only if --seed is repeated. McNemar's test is then left out."
)
