"""Models on disk: a NumPy `.npz` archive of numbers, with the card as JSON text in it."""

import dataclasses
import functools
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

import xcorpus
from xcorpus import XcError
from xcorpus_models.model import Card, Head, Model
from xcorpus_models.teaching.taught import Taught
from xcorpus_models.usual_voice.judging import UsualVoice

FORMAT = 4
"""The version of the model file's format."""

STARTER = Path(__file__).with_name("starter.npz")
"""The built-in model."""

_VOICE, _TAUGHT = "usual_voice", "taught"


@xcorpus.typed
def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model. A file that xc did not write is never replaced."""
    card = json.dumps({"format": FORMAT, **dataclasses.asdict(model.card)}, default=str)
    arrays: dict[str, Any] = {
        f"{name}.{key}": array
        for name, head in model.heads.items()
        for key, array in (head.arrays | {"factors": head.factors}).items()
    }
    for name, part in ((_VOICE, model.usual_voice), (_TAUGHT, model.taught)):
        fields = part._asdict() if part else {}
        arrays |= {f"{name}.{key}": array for key, array in fields.items() if array is not None}
    with xcorpus.publishing_file(Path(path)) as draft, draft.open("wb") as stream:
        np.savez(stream, card=np.array(card), manners=model.manners, **arrays)


@xcorpus.typed
def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model, or the built-in `starter`. Nothing in the file is executed."""
    if not Path(path).is_file():
        if os.fspath(path) == STARTER.stem:
            return _starter()
        raise XcError(f"There is no model file {path}. Use `starter`, or make one with `xc train`.")
    try:
        with Path(path).open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            arrays = {name: archive[name] for name in archive.files}
        card = json.loads(arrays.pop("card").item())
        if (version := card.pop("format")) > FORMAT:
            raise XcError(
                f"{path} has format {version}; this xcorpus reads up to {FORMAT}. Upgrade."
            )
        _upgrade(version, card, arrays)
        model = _assembled(pydantic.TypeAdapter(Card).validate_python(card), arrays)
    except (zipfile.BadZipFile, zlib.error, ValueError, LookupError, TypeError, AttributeError,
            EOFError, OSError, RuntimeError) as error:  # fmt: skip
        if Path(path).suffix.lower() == ".onnx":
            raise XcError(
                f"{path} is an export, for ONNX Runtime. Give xc the model that it was made from."
            ) from error
        raise XcError(
            f"{path} is damaged, or is not a model from `xc train`. Copy or train it again."
        ) from error
    return model


def _upgrade(version: int, card: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Bring an earlier format up to date."""
    if version < 2:
        card["method"]["keep_pauses"], card["groups_all"] = True, False
    if version < 4 and not card.get("scale"):
        heads = {score["head"] for score in card["scores"]}
        arrays |= {f"{head}.classes": np.arange(len(card["classes"])) for head in heads}


@functools.cache
def _starter() -> Model:
    return load_model(STARTER)


def _assembled(card: Card, arrays: dict[str, Any]) -> Model:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("an array is not finite")

    def taken(name: str) -> dict[str, Any]:
        keys = [key for key in arrays if key.startswith(f"{name}.")]
        return {key.removeprefix(f"{name}."): arrays.pop(key) for key in keys}

    heads, voice = {}, taken(_VOICE)
    taught = Taught(**taken(_TAUGHT)) if card.teaching else None
    count = len(card.teaching.parent_classes if card.teaching else card.classes)
    if taught and taught.mixing.shape != (len(card.classes), count):
        raise ValueError("the teaching does not match the card")
    for name in dict.fromkeys(score.head for score in card.scores):
        own = taken(name)
        heads[name] = Head(own, own.pop("factors"))
        pairs = count if card.scale else count * (count - 1) // 2
        if not card.method.method and {len(own["weights"]), len(own["intercepts"])} != {pairs}:
            raise ValueError("the arrays do not match the card")
    manners = arrays.pop("manners")
    if arrays or "scaling" not in heads["alone"].arrays:
        raise ValueError("an array is unexpected or missing")
    return Model(card, heads, manners, UsualVoice(**voice) if voice else None, taught)
