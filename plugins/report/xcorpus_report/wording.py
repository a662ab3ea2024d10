"""Numbers, lists and users' text as the report writes them."""

import math
import re
from collections.abc import Iterable, Mapping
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


def percent(fraction: float, *, signed: bool = False) -> str:
    """Write a fraction in percent, with one decimal and no unit."""
    if math.isnan(fraction):
        return MISSING
    return f"{100 * fraction:{'+' if signed else ''}z.1f}".replace("-", MINUS)


def span(low: float, high: float, *, signed: bool = False) -> str:
    """Write an interval in percent."""
    if math.isnan(low):
        return "no interval"
    return (" to " if signed else "–").join(percent(end, signed=signed) for end in (low, high))


def with_interval(value: float, low: float, high: float, *, signed: bool = False) -> str:
    """Write `71.2 (66.0–76.4)`."""
    return f"{percent(value, signed=signed)} ({span(low, high, signed=signed)})"


def scored(row: Mapping[Any, Any], column: str = "score") -> str:
    """Write a row's UAR in percent or its CCC as a fraction, with its interval if it has one."""
    signed = column == "difference"
    value, *ends = (row.get(column + end) for end in ("", "_low", "_high"))
    if row["metric"] == "uar":
        return percent(row[column]) if None in ends else with_interval(value, *ends, signed=signed)  # type: ignore[arg-type]

    def written(number: Any) -> str:
        return f"{number:{'+' * signed}z.3f}".replace("-", MINUS)

    if ends[0] is None:
        return written(value)
    interval = "no interval" if math.isnan(ends[0]) else " to ".join(map(written, ends))
    return f"{written(value)} ({interval})"


SEEDS = (
    "If a method draws random numbers, the interval also holds its variation over seeds, and is "
    "given only if --seed is repeated. McNemar's test is then left out."
)
