"""Holds an exported graph against the model, so that the two cannot differ unnoticed.

Products in 8 bits turn the least difference in a waveform into noise in the features. So the
encoder is checked by its features, with room for that, and all that follows it strictly.
"""

from dataclasses import replace

import numpy as np

from xcorpus import SAMPLE_RATE, Doubles, Floats, Side, XcError
from xcorpus_acoustics import onnx_session
from xcorpus_encoders import Graph
from xcorpus_models.exporting.answer import add_answer, no_answer
from xcorpus_models.exporting.front_end import encoders_of
from xcorpus_models.judging import Place, judge
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors

_ANSWER_ERROR = 2e-3
_FEATURE_ERROR = 0.1  # beside the features' size
_VECTORS = 200


def check_answers(model: Model) -> None:
    """Refuse a model whose answers the nodes miss, on vectors from typical to far out."""
    mean, variance = model.heads["alone"].arrays["scaling"]
    spreads = np.geomspace(0.1, 4, _VECTORS)[:, None] * np.sqrt(variance)
    vectors = np.random.default_rng(0).normal(mean, spreads).astype(np.float32)
    graph = Graph()
    graph.name("answer", add_answer(graph, model, "features")[0])
    onnx = graph.model({"features": [1, len(mean)]}, {"answer": [1, None]})
    session = onnx_session(onnx.SerializeToString())
    answers = np.concatenate([session.run(None, {"features": row[None]})[0] for row in vectors])
    if not _agree(model, vectors, answers):
        method = "+".join(model.card.method.methods) or model.card.method.classifier
        raise XcError(
            f"This model cannot be exported: ONNX would not give the answers of its method "
            f"'{method}'. Linear methods and --classifier mlp can be exported."
        )


def check_graph(model: Model, graph: bytes) -> None:
    """Try a graph whose last output is the features, on one window and on two."""
    session, features = onnx_session(graph), replace(model.components()[0], keep_pauses=True)
    longest = max(encoder.network().longest for encoder in encoders_of(model))
    for length, gain in ((SAMPLE_RATE + 77, 0.02), (longest + SAMPLE_RATE + 1, 0.3)):
        signal = gain * _syllables(length)
        answer, _, vector = session.run(None, {"audio": signal})
        wanted = features.extract(signal, SAMPLE_RATE)
        error = np.linalg.norm(vector[0] - wanted) / np.linalg.norm(wanted)
        if not (error <= _FEATURE_ERROR and _agree(model, vector, answer[None])):
            raise XcError(
                f"This model cannot be exported: as ONNX, '{features.name}' would not give the "
                f"same answers (its features differ by {error:.1%}). Nothing was written."
            )


def _agree(model: Model, vectors: Floats, answers: Doubles) -> bool:
    count, card = len(vectors), model.card
    side, speech = Side(vectors, np.full(count, -1), np.zeros(count, int)), np.ones(count, bool)
    priors = Priors.of(card.priors, card.classes)
    wanted = judge(model, priors, [Place("-")] * count, side, speech, None, None).shares
    wanted = np.where(np.isnan(wanted), no_answer(model), wanted)
    return np.allclose(answers, wanted, rtol=_ANSWER_ERROR, atol=_ANSWER_ERROR, equal_nan=True)


def _syllables(length: int) -> Floats:
    """Give a synthetic voice with a gliding pitch, pauses, noise and an offset."""
    seconds = np.arange(length) / SAMPLE_RATE
    buzz = (140 * seconds + 6 * np.sin(5 * seconds) + 3 * seconds**2) % 1 - 0.5
    noise = np.random.default_rng(0).normal(0.05, 0.002, length)
    return np.asarray(buzz * np.sin(7 * seconds).clip(0) + noise, np.float32)
