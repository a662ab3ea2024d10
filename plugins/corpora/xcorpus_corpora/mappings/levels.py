"""Lets a mapping list its emotions by level of arousal or valence, as the papers do."""

from collections.abc import Iterable


def levels(**emotions: Iterable[str]) -> dict[str, str]:
    """Turn `low=["sadness"], high=["joy"]` into `{"sadness": "low", "joy": "high"}`."""
    return {emotion: level for level, names in emotions.items() for emotion in names}
