"""Channels as people write them, as numbers from 0."""

import contextlib
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from xcorpus import MIX, UnusableAudio, XcError, audio_info
from xcorpus_formats.tables.reading import Columns
from xcorpus_formats.tables.times import is_unsaid

NAMED = {"left": 0, "l": 0, "a": 0, "right": 1, "r": 1, "b": 1, "mix": MIX, "both": MIX}

_NUMBER = re.compile(r"(?:ch(?:an(?:nel)?)?[-_ ]?)?(\d{1,3})(?:\.0)?")
_PROBED = 50  # files that are asked how many channels they have


def channels(
    table: Columns, name: str, files: Sequence[Path], first: int | None
) -> list[int | None]:
    """Read a column of channels. Its numbers count from `first`, if the column does not show it."""
    cells = table.column(name)
    meanings: dict[str, int | None] = {}
    numbers: dict[str, int] = {}
    for text in dict.fromkeys(cells):
        if number := _NUMBER.fullmatch(word := text.lower()):
            numbers[text] = int(number[1])
        elif word in NAMED or word == "mono" or is_unsaid(word):
            meanings[text] = NAMED.get(word)
        else:
            raise XcError(
                f"{table.place(cells.index(text))}: the channel '{text:.60}' is not left, right, "
                f"A, B, mix or a number. If '{name}' is not the audio's channel, add "
                "--set table.channel="
            )
    if first is None and numbers and all(re.fullmatch(r"channel [1-9]\d*", n) for n in numbers):
        first = 1  # as xc predict writes them
    elif first is None and numbers:
        first = 0 if 0 in numbers.values() else _first(table, name, cells, numbers, files)
    if first and 0 in numbers.values():
        raise XcError(f"{table.path} has a channel 0, so table.first_channel cannot be 1.")
    meanings |= {text: number - (first or 0) for text, number in numbers.items()}
    return list(map(meanings.__getitem__, cells))


def _first(
    table: Columns, name: str, cells: list[str], numbers: dict[str, int], files: Sequence[Path]
) -> int:
    """Numbers count from 1 if some row names the last channel of its file that way."""
    rows = sorted(
        {(numbers[cell], file) for cell, file in zip(cells, files, strict=True) if cell in numbers},
        reverse=True,
    )
    counts = []
    for number, file in itertools.islice(rows, _PROBED):
        with contextlib.suppress(UnusableAudio):
            counts.append(count := audio_info(file).channels)
            if number >= count and number == rows[0][0] and (count > 1 or _all_mono(rows)):
                return 1
    if not counts:
        return 1  # no file can be read, which has a message of its own
    raise XcError(
        f"The column '{name}' of {table.path} does not show whether channels count from 0 or 1. "
        "Write left and right, or add --set table.first_channel=0 or =1."
    )


def _all_mono(rows: list[tuple[int, Path]]) -> bool:
    """A mono file's channel 1 says nothing of how the stereo files' are counted."""
    return all(audio_info(file).channels == 1 for _, file in rows[:: len(rows) // _PROBED + 1])
