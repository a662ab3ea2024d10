"""Finds an annotation's tiers, and who speaks during a mark."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from xcorpus import XcError
from xcorpus_formats.annotations.files import Mark
from xcorpus_formats.tables.column_roles import role_of, some_of

OVERLAP = re.compile(r" \(overlap \d+\)$")
"""How xc ends the name of a speaker's further tier."""

_CONTENT = "text|words?|utterances?|sentences?|turns?|speech|transcript(?:ion)?|emotions?|default"
_NOT_THE_NAME = re.compile(rf"(?i)^(?:{_CONTENT})(?:@|$)|(?: - |[-_])(?:{_CONTENT})$")


def named_tiers(marks: Sequence[Mark], tiers: str, setting: str) -> list[str]:
    """Find the tiers that a setting lists, separated by commas, in any letter case."""
    present = list(dict.fromkeys(mark.tier for mark in marks))
    chosen = []
    for name in [tiers] if tiers in present else [name.strip() for name in tiers.split(",")]:
        if not (namesakes := [tier for tier in present if tier.casefold() == name.casefold()]):
            raise XcError(
                f"--set {setting}: no tier '{name}' has text. These do: {some_of(present)}."
            )
        chosen += namesakes
    return chosen


def turn_tiers(marks: Sequence[Mark]) -> list[str]:
    """Name the tiers but those that divide or describe another: their intervals start together.

    Of such a group, the tier that covers most time is kept, or else the coarsest, or the wordiest.
    """
    by_tier = defaultdict[str, list[Mark]](list)
    transcripts = set(text_tiers(marks).values())
    for mark in filter(is_interval, marks):
        if mark.tier not in transcripts:
            by_tier[mark.tier].append(mark)

    def rank(tier: str) -> tuple[float, int, bool, int]:
        covered = sum((mark.end or 0) - (mark.start or 0) for mark in by_tier[tier])
        words = sum(len(mark.text.split()) for mark in by_tier[tier])
        return -round(covered, 3), len(by_tier[tier]), names_speakers(tier), -words

    def are_layers(*pair: str) -> bool:
        one, other = ({mark.speaker for mark in by_tier[tier]} - {""} for tier in pair)
        if (one and other and not one & other) or any(map(OVERLAP.search, pair)):
            return False
        starts, others = ({round(mark.start or 0, 3) for mark in by_tier[tier]} for tier in pair)
        return 2 * len(starts & others) > min(len(starts), len(others))

    chosen: list[str] = []
    for tier in sorted(by_tier, key=rank):
        if not any(are_layers(tier, other) for other in chosen):
            chosen.append(tier)
    return chosen


def text_tier(tier: str) -> str:
    """Name the tier in which xc saves the words of another's turns."""
    speaker = OVERLAP.sub("", tier)
    return ("text" if speaker == "emotion" else f"{speaker} - text") + tier.removeprefix(speaker)


def text_tiers(marks: Iterable[Mark]) -> dict[str, str]:
    """Give each tier's `text_tier`, where that exists and has no intervals of its own."""
    spans = defaultdict[str, set[tuple[float | None, float | None]]](set)
    for mark in marks:
        spans[mark.tier].add((mark.start, mark.end))
    return {
        tier: text_tier(tier)
        for tier in spans
        if text_tier(tier) in spans and spans[text_tier(tier)] <= spans[tier]
    }


def tier_speaker(tier: str) -> str:
    """Give the name in `ann`, `ann - words` or `text@ann`. `words` alone names nobody."""
    return _NOT_THE_NAME.sub("", OVERLAP.sub("", tier))


def is_interval(mark: Mark) -> bool:
    """Whether it is neither a point nor unaligned."""
    return mark.start is not None and mark.end is not None and mark.start != mark.end


def names_speakers(tier: str) -> bool:
    """Whether a tier is called `speaker` or the like."""
    return role_of(tier.casefold()) == "speaker"


def speaker_marks(marks: Iterable[Mark]) -> list[tuple[float, float, str]]:
    """Give the start, end and text of the marks that name speakers, in order."""
    return sorted(
        (mark.start, mark.end, mark.text)
        for mark in marks
        if mark.start is not None and mark.end and names_speakers(mark.tier)
    )


def covering(turns: Sequence[tuple[float, float, str]], start: float, end: float) -> str:
    """Say whose turns cover most of a stretch."""
    first, last = bisect.bisect(turns, (start,)), bisect.bisect(turns, (end,))
    shares = defaultdict[str, float](float)
    for begins, ends, speaker in turns[max(0, first - 1) : last]:
        shares[speaker] += max(0.0, min(end, ends) - max(start, begins))
    return max(shares, key=shares.__getitem__) if any(shares.values()) else ""
