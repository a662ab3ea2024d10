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
_SECOND = 31  # frames
_RUN, _SURE = 12, 0.6  # frames, and their mean probability; a note's attack is briefer


class SpeechDetector:
    """Follows one 16 kHz signal, piece by piece."""

    FRAME = 512
    """Samples."""

    def __init__(self) -> None:
        self._before = np.zeros(_CONTEXT, np.float32)
        self._run_up = np.zeros((0, _CONTEXT + self.FRAME), np.float32)
        self._loudest = 1e-10

    def probabilities(self, signal: Floats) -> Floats:
        """Give each frame's probability of speech. Only the last piece may end within a frame."""
        joined = np.concatenate([self._before, signal, np.zeros(-len(signal) % self.FRAME, "f4")])
        self._before = joined[-_CONTEXT:]
        frames = sliding_window_view(joined, _CONTEXT + self.FRAME)[:: self.FRAME]
        pieces = []
        for at in range(0, len(frames), _AT_ONCE):
            block = frames[at : at + _AT_ONCE] - frames[at : at + _AT_ONCE].mean()
            powers = np.einsum("ij,ij->i", block, block) / block.shape[1]
            self._loudest = max(self._loudest / 1.4, _best_mean(powers, _SECOND), 1e-10)
            heard = np.concatenate([self._run_up, block]) * np.float32(
                _LEVEL / np.sqrt(self._loudest)
            )
            blank = np.zeros((1, 1, 128), np.float32)
            (chances,) = _session().run(["speech_probs"], {"input": heard, "h": blank, "c": blank})
            pieces.append(chances[len(self._run_up) :])
            self._run_up = block[-_RUN_UP:]
        return np.concatenate(pieces)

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
