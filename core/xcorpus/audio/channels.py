"""Which channel to analyse, where nobody has said."""

from typing import NamedTuple

import numpy as np

from xcorpus.errors import UnusableAudio
from xcorpus.hooks.component import Floats

_FRAME = 0.05  # seconds
_DEAD = 1e-5  # of the strongest channel's power
_FAINT = 1e-3  # the same, for a channel that is steady as well
_ABOVE_THE_FLOOR = 30  # times the power of a channel's quiet frames, for one that holds a sound
_APART = 10  # times its share of the other channel's power, for a frame to be one channel's own
_OWN_SHARE = 0.1  # of a channel's power
_CALL, _DOUBT = 1.0, 0.25  # seconds of their own on two channels


class Choice(NamedTuple):
    """A channel, counted from 0, and whether another briefly holds a sound of its own."""

    channel: int
    doubtful: bool = False


class ChannelMeter:
    """Follows each channel's power through a clip, without keeping its samples."""

    def __init__(self, rate: float, channels: int) -> None:
        self._size = max(2, round(_FRAME * rate))
        self._waiting: list[Floats] = []
        self._count = self._held = 0
        self._sums, self._squares = np.zeros(channels), np.zeros(channels)
        self._powers = [np.zeros((channels, 0))]

    def add(self, samples: Floats) -> None:
        """Take the next frames × channels."""
        self._waiting.append(samples)
        self._held += len(samples)
        if self._held >= 20 * self._size:
            self._measure(self._held - self._held % self._size)

    def choose(self, dialogue: int | None = None) -> Choice:
        """Take the dialogue channel unless it is dead, or else the strongest, first among equals.

        A mean would be weakened by a dead channel and cancelled by an inverted one. But if the
        channels hold different voices, strength does not say whose is meant.
        """
        self._measure(self._held)
        count = max(1, self._count)
        variances = np.maximum(0, self._squares / count - (self._sums / count) ** 2)
        if not np.isfinite(variances).all():
            raise UnusableAudio("unreadable", "holds NaN or infinite samples")
        best = int(np.argmax(variances >= variances.max() * (1 - 1e-9)))
        powers = np.concatenate(self._powers, axis=1)
        if not (powers.shape[1] and powers[best].any()):
            return Choice(best)
        sounding = powers > _ABOVE_THE_FLOOR * np.percentile(powers, 10, axis=1, keepdims=True)
        live = variances > variances[best] * np.where(sounding.any(axis=1), _DEAD, _FAINT)
        if dialogue is not None and live[dialogue]:
            return Choice(dialogue)
        shares = powers / np.maximum(powers.sum(axis=1, keepdims=True), 1e-30)
        sounding &= powers > powers.max(axis=1, keepdims=True) / 1000

        def own_seconds(channel: int, other: int) -> float:
            own = sounding[channel] & (shares[channel] > _APART * shares[other])
            return float(own.sum() * _FRAME * (shares[channel, own].sum() >= _OWN_SHARE))

        others = [int(other) for other in np.flatnonzero(live) if other != best]
        apart = max((min(own_seconds(best, c), own_seconds(c, best)) for c in others), default=0)
        if apart >= _CALL:
            raise UnusableAudio(
                "unreadable",
                "its channels hold different voices; say which to use (left, right or mix) in a "
                "table's channel column, or in a run with --set folder.channel=left. xc predict "
                "tells them apart by itself, unless you give --no-timeline",
            )
        return Choice(best, apart >= _DOUBT)

    def _measure(self, count: int) -> None:
        if not count:
            return
        samples = np.concatenate(self._waiting)
        self._waiting, self._held = [samples[count:]], len(samples) - count
        step = 100 * self._size
        for at in range(0, count, step):
            rows = np.ascontiguousarray(samples[at : min(at + step, count)].T, np.float64)
            whole = rows.shape[1] // self._size * self._size
            with np.errstate(invalid="ignore"):
                self._sums += rows.sum(axis=1)
                self._squares += np.einsum("ij,ij->i", rows, rows)
                frames = rows[:, :whole].reshape(len(rows), -1, self._size)
                means = frames.mean(axis=2)
                squares = np.einsum("ijk,ijk->ij", frames, frames) / self._size
                self._powers.append(np.maximum(0, squares - means**2))
        self._count += count
