"""Matches a row of regular expressions, in a time that does not explode with their number."""

import functools
import math
import re
from collections.abc import Sequence

_FEW_WAYS = 20_000  # to share out a name, which one regular expression tries in a millisecond


class Piecewise:
    """Gives what the joined pieces would. Each is a group, a repeat or a single character."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._whole = re.compile("".join(pieces), re.IGNORECASE)
        self._pieces = [re.compile(piece, re.IGNORECASE) for piece in pieces]
        self._open = [re.search(r"(?<!\\)[+*]\??\)?$|\|.*\)$", own) is not None for own in pieces]
        ends = {own for own, after in zip(pieces[1:], self._open, strict=False) if after}
        unnamed = (re.sub(r"^\(\?P<\w+>", "(", own) for own in ends)
        self._stops = re.compile(f"(?={'|'.join(unnamed)})", re.IGNORECASE)

    def groups(self, name: str) -> list[tuple[int, int]] | None:
        """Give each group's span, or None if the name does not fit."""
        count = sum(self._open)
        if math.comb(len(self._stops.findall(name)) + count, count) <= _FEW_WAYS:
            found = self._whole.fullmatch(name)
            return [found.span(at + 1) for at in range(self._whole.groups)] if found else None

        @functools.cache
        def rest(at: int, start: int) -> list[tuple[int, int]] | None:
            if at == len(self._pieces):
                return [] if start == len(name) else None
            piece = self._pieces[at]
            if not (first := piece.match(name, start)):
                return None
            ends = range(first.end(), first.end() + 1)
            if self._open[at]:
                lazy = piece.pattern.endswith(("?", "?)"))
                ends = range(start, len(name) + 1)[:: 1 if lazy else -1]
            for end in ends:
                if (later := rest(at + 1, end)) is not None and piece.fullmatch(name, start, end):
                    return [(start, end)] * piece.groups + later
            return None

        return rest(0, 0)
