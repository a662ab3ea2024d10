"""Fits a method to each feature set of some clips, and joins their answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import xcorpus
from xcorpus import Answer, Clips, Doubles, Ids, Method, State
from xcorpus_methods.fusion.weighting import even_weights, fitted_weights

STEP = "step"
"""The parameter that a dev set chooses: a place in each part's own grid, which fits its width."""

_FOLDS = 5
_WEIGHTS = "weights"


class Weights(NamedTuple):
    """Each part's share. `parameters` words them for the column `chosen` of the scores."""

    shares: Doubles
    parameters: Mapping[str, str]

    def arrays(self) -> dict[str, Any]:
        """Give what a model stores."""
        return {_WEIGHTS: self.shares}


def fit(inner: Method, train: Clips, labels: Ids) -> State:
    """Give each part's state under its number, and the `Weights` under `learnt`."""
    parts = [_with_its_parameters(inner, part) for part in train.parts()]
    states = [inner.fit(part, labels) for part in parts]
    chosen = [xcorpus.chosen_parameters(state) for state in states]
    folds = xcorpus.held_out_folds(train.speakers, train.corpora, labels, _FOLDS)
    folds = [(rows, others[train.copies[others] == 0]) for rows, others in folds]
    if folds:
        held_out = []
        for part, parameters in zip(parts, chosen, strict=True):
            part = replace(part, parameters=parameters or part.parameters).reused()
            fits = ((inner.fit(part.take(rows), labels[rows]), others) for rows, others in folds)
            scores = [_answer(inner, state, part.take(others)).scores for state, others in fits]
            held_out.append(np.concatenate(scores))
        shares = fitted_weights(held_out, np.concatenate([labels[others] for _, others in folds]))
    else:
        pairs = zip(states, parts, strict=True)
        shares = even_weights([_answer(inner, state, part).scores for state, part in pairs])
    words = " + ".join(map(_worded, shares, chosen)) + ("" if folds else ", not fitted")
    return {"learnt": Weights(shares, {_WEIGHTS: words})} | dict(_numbered(states))


def predict(inner: Method, state: State, test: Clips) -> Answer:
    """Let the weighted sums of the parts' margins vote."""
    shares = state["learnt"].shares if "learnt" in state else state[_WEIGHTS]
    answers = [_answer(inner, state[number], part) for number, part in _numbered(test.parts())]
    _, margins, trust = zip(*answers, strict=True)
    fused, trusted = (np.tensordot(shares, x, 1).astype(np.float32) for x in (margins, trust))
    return Answer(xcorpus.vote(fused, answers[0].scores.shape[1]), fused, trusted)


def teach(inner: Method, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
    """Teach each part, and keep the weights."""
    pairs = _numbered(list(zip(shots.parts(), unlabelled.parts(), strict=True)))
    taught = {n: inner.teach(state[n], given, labels, others) for n, (given, others) in pairs}
    return {**state, **taught}


def _numbered(parts: Sequence[Any]) -> list[tuple[str, Any]]:
    return [(str(number), part) for number, part in enumerate(parts)]


def _with_its_parameters(inner: Method, part: Clips) -> Clips:
    if not part.parameters:
        return part
    if STEP in part.parameters:
        grid = inner.grid(part.in_matrix()[0].shape[1])
        return replace(part, parameters=grid[min(part.parameters[STEP], len(grid) - 1)])
    return replace(part, parameters={k: v for k, v in part.parameters.items() if k != _WEIGHTS})


def _answer(inner: Method, state: State, clips: Clips) -> Answer:
    """Where an adapter has overruled the margins, its class changes places with their best."""
    answer = Answer.of(inner.predict(state, clips))
    scores, margins = answer.scores, answer.margins.copy()
    rows = np.flatnonzero(answer.labels != xcorpus.vote(margins, scores.shape[1]))
    best, said = scores[rows].argmax(axis=1), answer.labels[rows]
    scores[rows, best], scores[rows, said] = scores[rows, said], scores[rows, best]
    margins[rows] = Answer.of(scores[rows]).margins
    return answer._replace(margins=margins)


def _worded(share: float, parameters: Mapping[str, Any] | None) -> str:
    tuned = (
        f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in (parameters or {}).items()
    )
    return f"{share:.2f}" + (f" ({', '.join(tuned)})" if parameters else "")
