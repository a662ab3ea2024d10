"""The nodes from a waveform to a model's features."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto

from xcorpus import SAMPLE_RATE, Workers, XcError
from xcorpus_encoders import Graph, OnnxEncoder, feature_nodes
from xcorpus_models.model import Model

_SHORTEST = SAMPLE_RATE // 10
_STEADY = SAMPLE_RATE // 100  # equal samples in a row, which are padding and not a sound


def encoders_of(model: Model) -> list[OnnxEncoder]:
    """Give the model's feature sets, or say why one of them cannot be exported."""
    unlevelled = replace(model, card=replace(model.card, level=None))
    encoders = []
    for part in unlevelled.components()[0].parts:
        if not isinstance(part, OnnxEncoder):
            raise XcError(
                f"This model cannot be exported: its features '{part.name}' are computed by code "
                "that has no ONNX form. Train one with --features w2v-bert or whisper, or export "
                "`starter`."
            )
        encoders.append(part)
    return encoders


def add_front_end(graph: Graph, model: Model, audio: str, workers: Workers) -> tuple[str, str]:
    """Give the features as 1 × features, and whether the clip is silent or too short."""
    node, vectors = graph.node, []
    signal, unusable = _prepared(graph, audio, keep_pauses=model.components()[0].keep_pauses)
    for encoder in encoders_of(model):
        heard = signal
        if model.card.level and not encoder.ignores_gain:
            spread = node("Sqrt", node("ReduceMean", node("Mul", signal, signal)))
            gain = node("Div", np.float32(model.card.level), node("Max", spread, np.float32(1e-30)))
            heard = node("Mul", signal, gain)
        vectors.append(feature_nodes(graph, encoder, heard, workers))
    features = node("Concat", *vectors, axis=0)
    if columns := model.components()[0].columns:
        features = node("Gather", features, columns)
    return node("Unsqueeze", features, [0]), unusable


def _prepared(graph: Graph, audio: str, *, keep_pauses: bool) -> tuple[str, str]:
    """Cut exact zeros from the ends and remove the offset, as `prepare_audio` does.

    An unusable clip is lengthened, so that no later node fails.
    """
    node = graph.node
    audio = node("Pad", audio, [0, 1])  # which may have been empty
    sounding = node("Cast", node("Not", node("Equal", audio, np.float32(0))), to=TensorProto.INT32)
    last = node("ArgMax", sounding, select_last_index=1)
    signal = node("Slice", audio, node("ArgMax", sounding), node("Add", last, 1))
    if not keep_pauses:
        signal = _without_steady_ends(graph, signal)
    silent = node("Equal", node("ReduceMax", signal), node("ReduceMin", signal))
    lacking = node("Max", node("Sub", _SHORTEST, node("Shape", signal)), 0)
    offset = node("ReduceMean", node("Cast", signal, to=TensorProto.DOUBLE))
    signal = node("Sub", signal, node("CastLike", offset, signal))
    signal = node("Pad", signal, node("Mul", lacking, [0, 1]))
    return signal, node("Or", silent, node("Greater", lacking, 0))


def _without_steady_ends(graph: Graph, signal: str) -> str:
    """Cut silence that is not at zero, such as A-law's. At least one sample is left."""
    node, length, runs = graph.node, graph.node("Shape", signal), []
    for inwards in (signal, node("Slice", signal, [-1], [-(2**62)], [0], [-1])):
        differs = node("Not", node("Equal", inwards, node("Slice", inwards, [0], [1])))
        run = node("ArgMax", node("Cast", differs, to=TensorProto.INT32))
        runs.append(node("Where", node("Less", run, _STEADY), 0, run))
    stop = node("Max", node("Sub", length, runs[1]), node("Add", runs[0], 1))
    return str(node("Slice", signal, runs[0], stop))
