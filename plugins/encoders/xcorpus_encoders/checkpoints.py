"""From a model's name to one fixed set of weights, without loading them."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xcorpus import XcError
from xcorpus_encoders import hub

_MODEL_FILES = ("*config.json", "*.index.json", "*.safetensors", "pytorch_model*.bin")
_SIZES = ("num_hidden_layers", "hidden_size", "num_attention_heads")
_WHISPER_SIZES = ("encoder_layers", "d_model", "encoder_attention_heads")


@dataclass(frozen=True)
class Checkpoint:
    """A hub name with a commit, or a folder with a hash of its content, and the model's sizes."""

    source: str
    revision: str
    local: bool
    architecture: str
    layers: int
    width: int
    heads: int
    config: Mapping[str, Any] = field(compare=False)
    """All of its config.json."""

    def location(self) -> dict[str, Any]:
        """Give the arguments with which `from_pretrained` reads exactly these weights."""
        if self.local and _content_hash(Path(self.source)) != self.revision:
            raise XcError(
                f"The model in {self.source} changed during the run, or a worker has another one "
                "there. Every worker needs the same model at the same path."
            )
        pinned = {} if self.local else {"revision": self.revision}
        return {"pretrained_model_name_or_path": self.source, **pinned}

    def size(self, key: str) -> int:
        """Give a whole number from the config."""
        if not isinstance(value := self.config.get(key), int):
            raise XcError(f"The config.json of {self.source} lacks the number {key}.")
        return value

    def require(self, **expected: object) -> None:
        """Refuse a variant of the architecture. A key that the config lacks counts as expected."""
        for key, value in expected.items():
            if self.config.get(key, value) != value:
                raise XcError(
                    f"The model {self.source} has {key} = {self.config[key]}, and xcorpus runs "
                    f"only {value}."
                )


def find(model: str, setting: str, architectures: Sequence[str]) -> Checkpoint:
    """Resolve a folder, a hub name or NAME@REVISION. Of a hub model only config.json is fetched."""
    try:
        if local := Path(model).expanduser().is_dir():
            source = str(Path(model).expanduser().resolve())
            text, revision = Path(source, hub.CONFIG).read_bytes(), _content_hash(Path(source))
        else:
            source, _, wanted = model.partition("@")
            text, revision = hub.config(source, wanted, setting)
        config = json.loads(text)
        if (architecture := config["model_type"]) not in architectures:
            raise XcError(
                f"{model} is a '{architecture}' model. Set {setting} to one of these kinds: "
                f"{', '.join(architectures)}."
            )
        keys = _WHISPER_SIZES if architecture == "whisper" else _SIZES
        layers, width, heads = (int(config[key]) for key in keys)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise XcError(
            f"Cannot read the config.json of {model} ({error!r}). Set {setting} to a hub name, or "
            "to a folder that transformers' save_pretrained wrote."
        ) from error
    return Checkpoint(source, revision, local, architecture, layers, width, heads, config)


def _content_hash(folder: Path) -> str:
    whole = hashlib.sha256()
    for file in sorted({file for pattern in _MODEL_FILES for file in folder.glob(pattern)}):
        try:
            with file.open("rb") as stream:
                whole.update(file.name.encode() + hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise XcError(f"Cannot read {file}: {error.strerror}.") from error
    return whole.hexdigest()[:40]
