"""Judges a speaker's clips against that speaker's usual voice.

A clip's few scores hold its emotion, and also the room, the line and the voice. The median of the
speaker's other clips holds those too, so the difference holds the emotion alone, provided that the
usual voice is neutral. That voice is therefore judged as well, and the answers are averaged over
the emotions that it may have.
"""

from typing import NamedTuple

import numpy as np

from xcorpus import Floats, Ids
from xcorpus_models.calibration import Doubles, softmax
from xcorpus_models.priors import NEUTRAL, Priors

_THROUGHOUT = {NEUTRAL: 1, "anger": 2}
_OTHERS_THROUGHOUT = 1 / 6
"""Times its prior, how likely a usual voice is to have an emotion. Lively and flat voices are
common among people who feel nothing much, and one that is angry throughout must not be missed."""

_USUAL_SHARE = 0.7  # of the clips of a voice with an emotion, the share that surely shows it
_CARRIED = 0.8  # of an emotion's shift in training, what is expected in other speech
_ROUNDS = 4


class UsualVoice(NamedTuple):
    """Three linear maps, each with its intercepts as the last column, and the emotions' shifts."""

    scores: Doubles
    """From features to a few scores."""
    difference: Doubles
    """From a clip's scores less the speaker's neutral ones, to a logit for each class."""
    voice: Doubles
    """From a speaker's median scores to a logit for each class."""
    shifts: Doubles
    """Classes × scores: how far each lies from the same speaker's neutral clips."""

    def judge(
        self, features: Floats, speakers: Ids, lone: Doubles, priors: Priors
    ) -> tuple[Doubles, Doubles]:
        """Give clips × classes of probabilities, and each clip's weight on its speaker's others.

        `lone` has each clip's probabilities for equal priors. The speaker -1 is unknown.
        """
        shares, weights = priors.weigh(lone), np.zeros(len(lone))
        for speaker in np.flatnonzero(np.bincount(speakers + 1)[1:] > 1):
            rows = np.flatnonzero(speakers == speaker)
            weights[rows] = weight = 1 - 1 / len(rows)
            scores = mapped(self.scores, features[rows])
            shares[rows] = self._speaker(scores, _log(lone[rows]), weight, priors)
        return shares, weights

    def _speaker(self, scores: Doubles, lone: Doubles, weight: float, priors: Priors) -> Doubles:
        usual, shifts = median_of_others(scores), _CARRIED * self.shifts
        odds = priors.shares * [_THROUGHOUT.get(c, _OTHERS_THROUGHOUT) for c in priors.classes]
        voices = softmax(weight * mapped(self.voice, usual) + _log(odds))
        answers = np.zeros(lone.shape)
        for label, emotion in enumerate(priors.classes):
            sure = 0 if emotion == NEUTRAL else weight * _USUAL_SHARE
            mix = (1 - sure) * priors.shares + sure * np.eye(len(shifts))[label]
            neutral = usual - shifts[label]
            for _ in range(_ROUNDS):  # each takes the emotions found so far out of the median
                logits = (1 - weight) * lone + weight * mapped(self.difference, scores - neutral)
                shares = softmax(logits + _log(mix))
                neutral = median_of_others(scores - shares @ shifts)
            answers += voices[:, [label]] * shares
        return answers


def mapped(planes: Doubles, rows: Floats | Doubles) -> Doubles:
    """Apply a linear map whose last column holds the intercepts."""
    return np.asarray(rows @ planes[:, :-1].T + planes[:, -1], float)


def median_of_others(rows: Doubles) -> Doubles:
    """Give, for each of two or more rows, each column's median over all the other rows."""
    ordered, ranks = np.sort(rows, axis=0), rows.argsort(axis=0).argsort(axis=0)
    middles = (len(rows) - 2) // 2, (len(rows) - 1) // 2
    low, high = (np.where(ranks > at, ordered[at], ordered[at + 1]) for at in middles)
    return np.asarray((low + high) / 2)


def _log(shares: Doubles) -> Doubles:
    with np.errstate(divide="ignore"):
        return np.log(shares)
