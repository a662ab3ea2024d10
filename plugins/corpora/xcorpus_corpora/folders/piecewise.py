"""Matches a row of regular expressions, in a time that does not explode with their number."""

import functools
import math
import re
from collections.abc import Sequence

_FEW_WAYS = 20_000  # to share out a name, which one regular expression tries in a millisecond
_REPEAT = re.compile(r"(?<!\\)[+*]\??$")

Span = tuple[int, int]


class Piecewise:
    """Gives what the joined pieces would.

    A piece lists its alternatives, each of which is a repeat or has a fixed length.
    """

    def __init__(self, pieces: Sequence[Sequence[str]]) -> None:
        texts = list(map("|".join, pieces))
        self._whole = re.compile("".join(f"({text})" for text in texts), re.IGNORECASE)
        self._pieces = [[re.compile(text, re.IGNORECASE) for text in piece] for piece in pieces]
        is_open = [len(piece) > 1 or any(map(_REPEAT.search, piece)) for piece in pieces]
        self._open_count = sum(is_open)
        stops = {text for text, after in zip(texts[1:], is_open, strict=False) if after}
        self._stops = re.compile(f"(?={'|'.join(stops)})", re.IGNORECASE)

    def spans(self, name: str) -> Sequence[Span] | None:
        """Give each piece's span, or None if the name does not fit."""
        stops = len(self._stops.findall(name))
        if math.comb(stops + self._open_count, stops) <= _FEW_WAYS:
            match = self._whole.fullmatch(name)
            return match.regs[1:] if match else None

        @functools.cache
        def rest(at: int, start: int) -> list[Span] | None:
            if at == len(self._pieces):
                return [] if start == len(name) else None
            for option in self._pieces[at]:
                ends = [first.end()] if (first := option.match(name, start)) else []
                if ends and _REPEAT.search(option.pattern):
                    ends = sorted(range(start, len(name) + 1), reverse=option.pattern[-1] != "?")
                for end in ends:
                    later = rest(at + 1, end)
                    if later is not None and option.fullmatch(name, start, end):
                        return [(start, end), *later]
            return None

        return rest(0, 0)
