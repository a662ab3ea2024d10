"""Judges a speaker's clips against that speaker's usual voice.

A clip's few scores hold its emotion, and also the room, the line and the voice. The median of the
speaker's other clips holds those too, so the difference holds the emotion alone, provided that the
usual voice is neutral. That voice is therefore judged as well, and the answers are averaged over
the emotions that it may have.
"""

from typing import NamedTuple

import numpy as np

from xcorpus import Answer, Clips, Doubles, Floats, Ids, Moments, State
from xcorpus_models.calibration import softmax
from xcorpus_models.priors import EVERYDAY, NEUTRAL, Priors

_ROUNDS = 4


class UsualVoice(NamedTuple):
    """Three linear maps, each with its intercepts as the last column, and what is assumed."""

    scores: Doubles
    """From features to a few scores."""
    difference: Doubles
    """From a clip's scores less the speaker's neutral ones, to a logit for each class."""
    voice: Doubles
    """From a speaker's median scores to a logit for each class."""
    shifts: Doubles
    """Classes × scores: how far each lies from the same speaker's neutral clips."""
    throughout: Doubles
    """Where most speech is neutral, a factor on each class's share of the usual voices."""
    usual_shares: Doubles
    """For a usual voice of each class, the clips that show it. The rest follow the priors."""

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
        usual, shifts = median_of_others(scores), self.shifts
        odds, shown = priors.shares * self.throughout, weight * self.usual_shares
        calm = priors.name == EVERYDAY or priors.shares[priors.classes.index(NEUTRAL)] > 0.5
        if not calm:  # then no class is favoured beyond its share
            odds, shown = priors.shares, np.full(len(shifts), shown.mean())
        voices = softmax(weight * mapped(self.voice, usual) + _log(odds))
        answers = np.zeros(lone.shape)
        for label, emotion in enumerate(priors.classes):
            mix = (1 - shown[label]) * priors.shares + shown[label] * np.eye(len(shifts))[label]
            # How strongly an emotional voice shows it is unknown, and so is its neutral point.
            trust = weight if emotion == NEUTRAL else weight / 2
            neutral = usual - shifts[label]
            for _ in range(_ROUNDS):  # each takes the emotions found so far out of the median
                logits = (1 - trust) * lone + trust * mapped(self.difference, scores - neutral)
                shares = softmax(logits + _log(mix))
                neutral = median_of_others(scores - shares @ shifts)
            answers += voices[:, [label]] * shares
        return answers


def log_probabilities(state: State, clips: Clips, priors: str) -> Floats:
    """Judge clips with the state of `--method usual-voice`."""
    lone, scaled = state["lone"], clips.features.copy()
    Moments(*lone["scaling"]).standardize(scaled, out=scaled)
    margins = scaled @ lone["weights"].T + lone["intercepts"]
    logits = Answer(clips.speakers, margins, margins).scores.astype(float)
    names = [NEUTRAL if at == state["neutral"] else "" for at in lone["classes"]]
    assumed = Priors(names, state["shares"], priors)
    voice = UsualVoice(**state["voice"])
    shares, _ = voice.judge(clips.features, clips.speakers, softmax(logits), assumed)
    return np.log(shares + 1e-30).astype(np.float32)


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
