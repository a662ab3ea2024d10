"""Keeps what the page, the screen and the saved tables all derive from a run."""

import functools
from collections.abc import Callable
from typing import TypeVar

from xcorpus import Results

Derived = TypeVar("Derived")


def once(derive: Callable[[Results], Derived]) -> Callable[[Results], Derived]:
    """Compute a function of some results once, and keep its answer as long as they live."""

    @functools.wraps(derive)
    def kept(results: Results) -> Derived:
        answers: dict[str, Derived] = vars(results).setdefault(derive.__module__, {})
        if derive.__name__ not in answers:
            answers[derive.__name__] = derive(results)
        return answers[derive.__name__]

    return kept
