"""The nodes from a lone clip's features to its probabilities or ratings."""

from collections.abc import Callable
from typing import Any

import numpy as np

import xcorpus
from xcorpus import Doubles, Floats, Moments, Side
from xcorpus_encoders import Graph
from xcorpus_models import calibration
from xcorpus_models.judging import LEAST_ODDS
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors

_PROBES = 512  # at once


def add_answer(graph: Graph, model: Model, features: str) -> tuple[str, str]:
    """Give 1 × classes, and whether the features are unlike speech, which makes it `no_answer`."""
    card, node, (mean, variance) = model.card, graph.node, model.heads["alone"].arrays["scaling"]
    centred = node("Sub", features, _floats(mean))
    squares = node("Div", node("Mul", centred, centred), _floats(variance + 1e-12))
    novelty = node("ReduceMean", node("Min", squares, _floats(calibration.FARTHEST)))
    if card.scale:
        answer = _ratings(graph, model, centred)
    else:
        parent = model.parent
        answer = _weighed(graph, parent, _logits(graph, parent, centred, novelty))
        if model.taught:
            answer = _weighed(graph, model, _corrected(graph, model, features, answer))
    unlike = node("Greater", novelty, _floats(card.most_novelty or np.inf))
    return node("Where", unlike, no_answer(model), answer), unlike


def no_answer(model: Model) -> Floats:
    """Give what is known of a clip that cannot be judged: the priors, or NaN for ratings."""
    if model.card.scale:
        return np.full(len(model.card.classes), np.nan, np.float32)
    return _floats(Priors.of(model.card.priors, model.card.classes).shares)


def _logits(graph: Graph, model: Model, centred: str, novelty: str) -> str:
    """Vote and calibrate, as `calibration.evidence` and `calibration.probabilities` do."""
    node, count, usual = graph.node, len(model.card.classes), model.card.usual_novelty
    first, second = np.triu_indices(count, 1)
    signs = _floats(np.eye(count)[first] - np.eye(count)[second])
    margins = _margins(graph, model, centred)
    leads = node("Mul", node("Transpose", margins), signs)  # pairs × classes
    votes, sums = node("ReduceSum", node("Sign", leads), [0]), node("ReduceSum", leads, [0])
    sums = node("Where", node("Less", votes, node("ReduceMax", votes)), _floats(-np.inf), sums)
    won = node("Equal", node("ArgMax", sums, axis=1), np.arange(count))
    trailing = node("Min", node("ReduceMin", leads, axes=[0]), _floats(0))
    slope, bonus = model.heads["alone"].factors
    logits = node("Where", won, _floats(bonus), node("Mul", trailing, _floats(slope)))
    if usual is None:
        return str(logits)
    logits = node("Sub", logits, node("ReduceMax", logits))
    familiarity = node("Div", _floats(usual), node("Max", novelty, _floats(usual)))
    return str(node("Mul", node("Max", logits, _floats(-calibration.WIDEST)), familiarity))


def _margins(graph: Graph, model: Model, centred: str) -> str:
    """Give 1 × pairs. Without a hidden layer, the planes are measured on the model's own method.

    So scaling, selection and any linear method, a plugin's too, need no code here.
    """
    head, arrays = model.components()[1]["alone"], model.heads["alone"].arrays

    def margins(features: Floats) -> Floats:
        unknown = np.full(len(features), -1)
        return head.predict(head.method.prepare(Side(features, unknown, 0 * unknown))).margins

    if (hidden := arrays.get("hidden_layer")) is None:
        return _mapped(graph, centred, *_measured(margins, *arrays["scaling"]))
    scaled = _scaled(graph, model, centred, head.method.weights)
    if "columns" in arrays:
        scaled = graph.node("Gather", scaled, arrays["columns"].astype(np.int64), axis=1)
    units = graph.node("Relu", _mapped(graph, scaled, hidden[:, :-1], hidden[:, -1]))
    return _mapped(graph, units, arrays["weights"], arrays["intercepts"])


def _measured(
    linear: Callable[[Floats], Floats], mean: Doubles, variance: Doubles
) -> tuple[Doubles, Doubles]:
    """Give a linear function's slopes and its value at the mean, by moving each feature."""
    origin, slopes = _floats(mean), []
    steps = _floats(mean + np.sqrt(variance) + 1e-3 * np.abs(mean) + 1e-12) - origin
    at_mean = linear(origin[None])[0].astype(float)
    for at in range(0, len(origin), _PROBES):
        moves = np.eye(min(_PROBES, len(origin) - at), len(origin), at, np.float32) * steps
        slopes.append((linear(origin + moves) - at_mean) / steps[at : at + _PROBES, None])
    return np.concatenate(slopes).T, at_mean


def _corrected(graph: Graph, model: Model, features: str, shares: str) -> str:
    """Give the logits of a taught model, from its parent's probabilities."""
    assert model.taught
    node, taught = graph.node, model.taught
    odds = node("Max", node("Div", shares, no_answer(model.parent)), _floats(LEAST_ODDS))
    mixed = node("MatMul", node("Log", odds), _floats(taught.mixing.T))
    return str(node("Add", mixed, _mapped(graph, features, taught.weights, taught.intercepts)))


def _weighed(graph: Graph, model: Model, logits: str) -> str:
    """Turn logits for equal priors into probabilities for the model's own."""
    with np.errstate(divide="ignore"):
        return str(graph.node("Softmax", graph.node("Add", logits, np.log(no_answer(model)))))


def _ratings(graph: Graph, model: Model, centred: str) -> str:
    assert model.card.scale
    arrays, limits = model.heads["alone"].arrays, xcorpus.limited(_floats([-np.inf, np.inf]))
    scaled = _scaled(graph, model, centred, model.components()[0].weights())
    limited = graph.node("Clip", scaled, *limits)
    ratings = _mapped(graph, limited, arrays["weights"], arrays["intercepts"])
    return str(graph.node("Clip", ratings, *_floats(model.card.scale)))


def _scaled(graph: Graph, model: Model, centred: str, weights: Floats | None) -> str:
    moments = Moments(*model.heads["alone"].arrays["scaling"])
    factors: Any = moments.mean[None] + 1  # in float64, whose z-score is then the factor
    moments.standardize(factors, out=factors)
    if weights is not None:
        factors *= weights
    return str(graph.node("Mul", centred, _floats(factors)))


def _mapped(graph: Graph, given: str, weights: Floats | Doubles, intercepts: Doubles) -> str:
    product = graph.node("MatMul", given, _floats(weights.T))
    return str(graph.node("Add", product, _floats(intercepts)))


def _floats(values: object) -> Floats:
    return np.asarray(values, np.float32)
