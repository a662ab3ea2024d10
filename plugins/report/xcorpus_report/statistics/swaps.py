"""Finds two classes whose labels a corpus seems to have exchanged, from predictions across corpora.

A model that merely favours one class confuses a pair in one direction. Exchanged labels confuse it
in both, whether the corpus is tested or trained on.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcorpus import Ids, Metric, Results, jackknife
from xcorpus_report.once import once
from xcorpus_report.statistics.contrasts import CLASSES_ON_CLEAN
from xcorpus_report.statistics.means import tallier_of
from xcorpus_report.wording import listed, number

_FALSE_ALARMS = 0.01  # of runs whose predictions are guesses
_MOST_TAIL = 0.025

_MEAN = Metric(
    "mean",
    lambda values, _: np.column_stack([values, np.ones(len(values))]),
    lambda sums: sums[..., 0] / sums[..., 1],
)


class _Transfer(NamedTuple):
    """An evaluation across corpora. For each true class, it has the clips' answers and speakers."""

    train: tuple[str, ...]
    test: str
    clips: dict[str, tuple[NDArray[np.object_], Ids]]
    shares: dict[tuple[str, str], float]

    @property
    def witnesses(self) -> tuple[str, ...]:
        """The corpora that it speaks of. One corpus of a pool may be outvoted by the others."""
        return (self.test, *self.train) if len(self.train) == 1 else (self.test,)

    def share(self, truth: str, answer: str) -> float:
        return self.shares.get((truth, answer), 0.0)

    def lead(self, truth: str, other: str) -> float:
        """How much more often a class is taken for the other than for itself."""
        return self.share(truth, other) - self.share(truth, truth)


@once
def swap_notes(results: Results) -> list[str]:
    """Warn where each of two classes is taken for the other more often than for itself."""
    transfers = list(_transfers(results))
    pairs = sorted({pair for t in transfers for pair in itertools.combinations(sorted(t.clips), 2)})
    trials = len(pairs) * len({corpus for t in transfers for corpus in t.witnesses})
    if not trials:
        return []
    tail = min(_MOST_TAIL, math.sqrt(_FALSE_ALARMS / trials))  # both directions must pass
    return [
        note
        for a, b in pairs
        for note in _notes([t for t in transfers if a in t.clips and b in t.clips], a, b, tail)
    ]


def _transfers(results: Results) -> Iterator[_Transfer]:
    scores, predictions = results.scores, results.predictions
    across = scores.query(f"{CLASSES_ON_CLEAN} and kind not in ('within', 'external')")
    if across.empty:
        return
    trains, tallier = results.sides.set_index("evaluation")["train"], tallier_of(results)
    rows, people = tallier.rows, tallier.people
    truths, answers = tallier.classes[tallier.truth], tallier.classes[tallier.predicted]
    takes = len(people) + predictions.groupby(["test", "clip"], observed=True).ngroup().to_numpy()
    for evaluation, test in zip(across["evaluation"], across["test"], strict=True):
        if test in trains[evaluation]:
            continue
        tested, clips, shares = rows[evaluation], {}, dict[tuple[str, str], float]()
        for truth in set(truths[tested]):
            at = tested[truths[tested] == truth]
            # Without two known speakers, the clips are all that can vary.
            varied = 0 <= people[at].min() < people[at].max()
            clips[truth] = answers[at], (people if varied else takes)[at]
            shares |= {(truth, said): n / len(at) for said, n in Counter(answers[at]).items()}
        yield _Transfer(tuple(trains[evaluation]), test, clips, shares)


def _notes(transfers: list[_Transfer], a: str, b: str, tail: float) -> Iterator[str]:
    """Blame the corpus that explains most, then look at the evaluations that it has no part in."""
    while True:
        corpora = dict.fromkeys(corpus for t in transfers for corpus in t.witnesses)
        evidence = {name: [t for t in transfers if name in t.witnesses] for name in corpora}
        suspects = {
            name: _gain(involved, a, b)
            for name, involved in evidence.items()
            if _in_each_role(name, involved, a, b)
            and _mistaken(involved, a, b, tail)
            and _mistaken(involved, b, a, tail)
        }
        if not suspects:
            return
        worst = max(suspects, key=suspects.__getitem__)
        alike = sorted(name for name in suspects if suspects[name] == suspects[worst])
        yield _worded(alike, evidence[worst], a, b)
        transfers = [t for t in transfers if worst not in (t.test, *t.train)]


def _gain(transfers: list[_Transfer], a: str, b: str) -> float:
    """Sum what the two classes' recalls would gain by exchanging their labels."""
    return sum(t.lead(a, b) + t.lead(b, a) for t in transfers)


def _in_each_role(corpus: str, transfers: list[_Transfer], a: str, b: str) -> bool:
    """Say whether an exchange helps both where the corpus is tested and where it is trained on."""
    roles = ([t for t in transfers if (t.test == corpus) == tested] for tested in (True, False))
    return all(_gain(involved, a, b) > 0 for involved in roles if involved)


def _mistaken(transfers: list[_Transfer], truth: str, other: str, tail: float) -> bool:
    """Say whether the mean lead of the other class is above 0, by the jackknife over speakers."""
    if sum(t.lead(truth, other) for t in transfers) <= 0:
        return False
    tallies = []
    for answers, speakers in (t.clips[truth] for t in transfers):
        votes = (answers == other).astype(int) - (answers == truth)
        tallies.append((1 / len(transfers), _MEAN.tally(votes, votes, speakers)))
    return jackknife(tallies).interval(1 - 2 * tail, (-1, 1))[0] > 0


def _worded(suspects: list[str], transfers: list[_Transfer], a: str, b: str) -> str:
    def mean(truth: str, answer: str) -> str:
        return f"{number(sum(t.share(truth, answer) for t in transfers) / len(transfers))}%"

    others = [name for t in transfers for name in (*t.train, t.test) if name not in suspects]
    where = f"Between it and {listed(others, 6)}" if len(suspects) == 1 else "Between them"
    return (
        f"Possible swap in {' or '.join(suspects)}: {a} and {b} look swapped. {where}, "
        f"{mean(a, b)} of {a} was taken for {b} and {mean(a, a)} recognised; {mean(b, a)} of {b} "
        f"was taken for {a} and {mean(b, b)} recognised. Listen to a few clips of each, as a "
        "corpus's own documents can be wrong. --mapping corrects labels."
    )
