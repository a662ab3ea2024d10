"""How common each emotion is taken to be before any audio is heard."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

import xcorpus
from xcorpus import Doubles, XcError

EVERYDAY, EQUAL, NEUTRAL = "everyday", "equal", "neutral"

_EVERYDAY_ODDS = 4
"""Of neutral against each other emotion. Real talk is more neutral still, but with its true shares
the most probable class would hardly ever be another."""


class Priors(NamedTuple):
    """A share for each of a model's classes, and the word for them if they have one."""

    classes: Sequence[str]
    shares: Doubles
    name: str | None = None

    @classmethod
    def of(cls, given: str | Mapping[str, float], classes: Sequence[str]) -> "Priors":
        """Read `everyday`, `equal`, or shares such as `anger=0.1,neutral=0.7`."""
        if not isinstance(given, str):
            return cls(classes, _shares(list(given.items()), classes))
        if (name := given.strip().lower()) == EQUAL:
            return cls(classes, _shares([], classes), name)
        if name == EVERYDAY:
            if NEUTRAL not in classes:
                raise XcError(
                    "--priors everyday expects mostly neutral speech, and this model has only "
                    f"{', '.join(classes)}. Give shares, as in --priors {classes[0]}=0.8."
                )
            share = _EVERYDAY_ODDS / (_EVERYDAY_ODDS + len(classes) - 1)
            return cls(classes, _shares([(NEUTRAL, share)], classes), name)
        return cls(
            classes, _shares([part.partition("=")[::2] for part in given.split(",")], classes)
        )

    def weigh(self, probabilities: Doubles) -> Doubles:
        """Turn clips × classes of probabilities for equal priors into those for these."""
        if self.name == EQUAL:
            return probabilities.copy()
        weighed = np.maximum(probabilities, np.finfo(float).tiny ** 0.5) * self.shares
        return np.asarray(weighed / weighed.sum(axis=1, keepdims=True))

    def __str__(self) -> str:
        each = zip(self.classes, self.shares, strict=True)
        shares = ", ".join(f"{emotion} {round(100 * share, 1):g}%" for emotion, share in each)
        return f"{self.name} ({shares})" if self.name else shares


def _shares(pairs: Sequence[tuple[str, str | float]], classes: Sequence[str]) -> Doubles:
    """The classes that are not named share evenly what is left."""
    shares = np.full(len(classes), np.nan)
    for word, written in pairs:
        try:
            share = float(written)
        except (ValueError, TypeError):
            share = math.nan
        if not 0 <= share <= 1:
            raise XcError(
                f"--priors takes everyday, equal, or shares from 0 to 1 as in {classes[0]}=0.1, "
                f"not '{word}{f'={written}' if written else ''}'."
            )
        emotion = word if word in classes else xcorpus.emotion_name(str(word).strip())
        if emotion not in classes:
            raise XcError(f"--priors names '{word}', and the model has {', '.join(classes)}.")
        if not np.isnan(shares[classes.index(emotion)]):
            raise XcError(f"--priors names {emotion} twice.")
        shares[classes.index(emotion)] = share
    total, unnamed = np.nansum(shares), np.isnan(shares)
    if total > 1.02 or (total < 0.98 and not unnamed.any()):  # 0.33 may stand for a third
        raise XcError(f"The shares of --priors add up to {total:g}, and must add up to 1.")
    shares[unnamed] = max(0, 1 - total) / max(unnamed.sum(), 1)
    return np.asarray(shares / shares.sum())
