"""Writes a model as one ONNX file."""

import dataclasses
import importlib.metadata
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import xcorpus
from xcorpus import SAMPLE_RATE, Workers, XcError
from xcorpus_encoders import Graph, credit_for
from xcorpus_models.exporting.answer import add_answer, no_answer
from xcorpus_models.exporting.checking import check_answers, check_graph
from xcorpus_models.exporting.front_end import add_front_end, encoders_of
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model

_MOST_BYTES = 2**31 - 2**24  # of weights, which leaves room for the rest in a protocol buffer


@xcorpus.typed
def export(
    model: Model | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    progress: bool = False,
) -> None:
    """Do what `xc export` does: write a model on a bundled encoder as one ONNX file.

    Its input `audio` is a lone clip at 16 kHz, and its outputs are `probabilities` (or `ratings`)
    and `answered`. It is written only if it gives the model's own answers on test signals.
    """
    model, others = (model if isinstance(model, Model) else load_model(model)).taking(settings)
    others.check_all_used()
    if (path := Path(out)).suffix.lower() != ".onnx":
        raise XcError(f"--out must end in .onnx, unlike {path}.")
    xcorpus.check_file_free(path)
    metadata = _metadata(model)
    check_answers(model)
    exported = _assembled(model, Workers(progress=progress))
    check_graph(model, exported.SerializeToString())
    del exported.graph.output[-1]
    onnx.helper.set_model_props(exported, metadata)
    exported.producer_name, exported.producer_version = (
        "xcorpus",
        importlib.metadata.version("xcorpus"),
    )
    with xcorpus.publishing_file(path) as draft:
        draft.write_bytes(exported.SerializeToString())


def _assembled(model: Model, workers: Workers) -> onnx.ModelProto:
    """Give the whole graph, with the features as a last output."""
    graph, output = Graph(), "ratings" if model.card.scale else "probabilities"
    node = graph.node
    features, unusable = add_front_end(graph, model, "audio", workers)
    answer, unlike = add_answer(graph, model, features)
    answer = node("Where", unusable, no_answer(model), answer)
    # Rounding to 8 bits would hide a sample that is NaN or infinite.
    taint = node("ReduceSum", node("Mul", node("Pad", "audio", [0, 1]), np.float32(0)))
    graph.name(output, node("Reshape", node("Add", answer, taint), [-1]))
    refused = node("Or", node("Or", unusable, unlike), node("IsNaN", taint))
    graph.name("answered", node("Reshape", node("CastLike", node("Not", refused), taint), [1]))
    graph.name("features", features)
    if (size := sum(tensor.ByteSize() for tensor in graph.tensors)) > _MOST_BYTES:
        raise XcError(
            f"This model cannot be exported: its weights take {size / 1e9:.1f} GB, and an ONNX "
            "file holds 2.1. Train one on fewer layers, or without `exact`."
        )
    shapes: dict[str, list[Any]] = {output: [len(model.card.classes)], "answered": [1]}
    return graph.model({"audio": ["samples"]}, shapes | {"features": [1, None]})


def _metadata(model: Model) -> dict[str, str]:
    card = model.card
    credits = [credit_for(encoder) for encoder in encoders_of(model)]
    described = dataclasses.asdict(card) | {"encoders": credits, "warnings": card.warnings()}
    if card.teaching:
        described |= {"scores": [], "scores_before_teaching": described["scores"]}
    facts = {"classes": card.classes, "sample_rate": SAMPLE_RATE, "card": described}
    if not card.scale:
        facts["priors"] = no_answer(model).tolist()
    return {key: json.dumps(value, default=str) for key, value in facts.items()}
