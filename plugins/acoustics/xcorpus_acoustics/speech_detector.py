"""Whether and where a sound is speech, by Silero's voice activity detector."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xcorpus import Floats
from xcorpus_acoustics.onnx_sessions import onnx_session

_MODEL = Path(__file__).parent / "silero" / "silero_vad_16k_sequence.onnx"
_CONTEXT = 64  # samples before each frame
_AT_ONCE, _RUN_UP = 128, 16  # frames. Carried further, the model's memory can lose whole turns.
_LEVEL = 0.2  # the RMS to which the loudest second is brought: the detector misses faint speech
_FADING = 1.4  # by which the loudest second's power is forgotten in `_AT_ONCE` frames
_SECOND = 31  # frames
_BLANK: list[Floats] = [np.zeros((1, 1, 128), np.float32)] * 2
_RUN, _SURE = 12, 0.6  # frames, and their mean probability; a note's attack is briefer


class SpeechDetector:
    """Follows one 16 kHz signal, piece by piece."""

    FRAME = 512
    """Samples."""

    def __init__(self) -> None:
        self._before = np.zeros(_CONTEXT, np.float32)
        self._run_up = np.zeros((0, _CONTEXT + self.FRAME), np.float32)
        self._loudest, self._followed, self._memory = 1e-10, 0, _BLANK

    def probabilities(self, signal: Floats) -> Floats:
        """Give each frame's probability of speech. Only the last piece may end within a frame."""
        frames, pieces = self._frames(signal), []
        for at in range(0, len(frames), _AT_ONCE):
            block = frames[at : at + _AT_ONCE] - frames[at : at + _AT_ONCE].mean()
            self._loudest /= _FADING
            heard = np.concatenate([self._run_up, block])
            chances, *_ = self._run(heard, block, _BLANK)
            pieces.append(chances[len(self._run_up) :])
            self._run_up = block[-_RUN_UP:]
        return np.concatenate(pieces)

    def follow(self, signal: Floats) -> Floats:
        """Do the same for pieces of a few frames, whose level is that of the second before."""
        frames = self._frames(signal)
        count = len(frames)
        self._run_up = np.concatenate([self._run_up, frames])[-_SECOND - count :]
        latest = self._run_up - self._run_up.mean()
        if self._followed >= _AT_ONCE:
            self._followed, self._memory, self._loudest = 0, _BLANK, self._loudest / _FADING
        heard = latest[-count if self._followed else -count - _RUN_UP :]
        chances, *self._memory = self._run(heard, latest, self._memory)
        self._followed += count
        return chances[-count:]

    def _frames(self, signal: Floats) -> Floats:
        joined = np.concatenate([self._before, signal, np.zeros(-len(signal) % self.FRAME, "f4")])
        self._before = joined[-_CONTEXT:]
        return sliding_window_view(joined, _CONTEXT + self.FRAME)[:: self.FRAME]

    def _run(self, frames: Floats, measured: Floats, memory: list[Floats]) -> list[Floats]:
        """Give the frames' probabilities, and the model's memory after them."""
        powers = np.einsum("ij,ij->i", measured, measured) / measured.shape[1]
        self._loudest = max(self._loudest, _best_mean(powers, _SECOND), 1e-10)
        levelled = frames * np.float32(_LEVEL / np.sqrt(self._loudest))
        return list(_session().run(None, {"input": levelled, "h": memory[0], "c": memory[1]}))

    @staticmethod
    def is_sure(probabilities: Floats) -> bool:
        """Whether some 0.4 s of these frames are speech, or all of them if they are fewer."""
        return _best_mean(probabilities, _RUN) >= _SURE


def is_speech(signal: Floats) -> bool:
    """Whether a signal holds speech, be it whispered or in noise. Most music and sirens do not."""
    return SpeechDetector.is_sure(SpeechDetector().probabilities(signal))


def _best_mean(values: Floats, count: int) -> float:
    count = min(count, len(values))
    return float(np.convolve(values, np.ones(count), "valid").max() / count)


@functools.cache
def _session() -> Any:
    return onnx_session(_MODEL)
