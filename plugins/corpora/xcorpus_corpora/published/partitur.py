"""Turns and user states from the BAS Partitur files of SmartKom."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from xcorpus import XcError
from xcorpus_corpora.published.text_lines import numbered_lines

TICKS_PER_SECOND = 16_000

_LINE = re.compile(r"(?P<key>[A-Z][A-Z0-9]{2}):\s*(?P<value>.*)")
_SPAN = re.compile(r"(?P<begin>[0-9]{1,12})\s+(?P<duration>[0-9]{1,12})\s+(?P<label>\S+)")


class Span(NamedTuple):
    """The ticks from `begin` up to but not including `end`, and the first field after them."""

    begin: int
    end: int
    label: str


def read_tiers(path: Path, names: Iterable[str]) -> dict[str, list[Span]]:
    """Read tiers whose lines give a begin and a duration. An absent tier is empty."""
    tiers: dict[str, list[Span]] = {name: [] for name in names}
    in_body, place = False, f"{path}, line 1"
    for place, text in numbered_lines(path):
        if not (line := _LINE.fullmatch(text)):
            raise XcError(f"{place} does not start with a Partitur key such as 'TRN:'. Mend it.")
        key, value = line["key"], line["value"]
        if key == "SAM" and value != str(TICKS_PER_SECOND):
            raise XcError(
                f"{place} gives the rate '{value}', but SmartKom's times are in 1/16000 s. "
                "Use the publisher's Partitur files."
            )
        in_body |= key == "LBD"
        if key in tiers:
            if not in_body:
                raise XcError(f"{place} comes before the header has ended. Put 'LBD:' above it.")
            if not (span := _SPAN.match(value)):
                raise XcError(
                    f"{place}: {key} needs a begin and a duration in samples, then a label."
                )
            begin = int(span["begin"])
            # In Partitur the sample at begin + duration still belongs to the segment.
            tiers[key].append(Span(begin, begin + int(span["duration"]) + 1, span["label"]))
    if not in_body:
        raise XcError(f"{place} ends the file before 'LBD:' ends its header. Copy it again.")
    return tiers


def longest_overlap(turn: Span, states: Iterable[Span]) -> str | None:
    """Give the label whose spans together cover most of the turn; of equals, the earliest."""
    cover = Counter[str]()
    for state in sorted(states):
        if (ticks := min(turn.end, state.end) - max(turn.begin, state.begin)) > 0:
            cover[state.label] += ticks
    return cover.most_common(1)[0][0] if cover else None
