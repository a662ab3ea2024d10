"""From a model's name to one fixed set of weights, without loading them or PyTorch."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xcorpus import XcError

_SIZE_KEYS = {"whisper": ("encoder_layers", "d_model")} | dict.fromkeys(
    ["wav2vec2", "hubert", "wavlm"], ("num_hidden_layers", "hidden_size")
)
_MODEL_FILES = ("*config.json", "*.index.json", "*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Checkpoint:
    """A hub name with a commit, or a folder with a hash of its content."""

    source: str
    revision: str
    local: bool
    architecture: str
    layers: int
    width: int

    def location(self) -> dict[str, Any]:
        """Give the arguments with which `from_pretrained` reads exactly these weights."""
        if self.local and _content_hash(Path(self.source)) != self.revision:
            raise XcError(
                f"The model in {self.source} changed during the run, or a worker has another one "
                "there. Every worker needs the same model at the same path."
            )
        pinned = {} if self.local else {"revision": self.revision}
        return {"pretrained_model_name_or_path": self.source, **pinned}


def find(model: str, setting: str) -> Checkpoint:
    """Resolve a folder, a hub name or NAME@REVISION. Of a hub model only config.json is fetched."""
    folder = Path(model).expanduser()
    if local := folder.is_dir():
        source, config = str(folder.resolve()), folder / "config.json"
    else:
        source, _, wanted = model.partition("@")
        config = _download_config(source, wanted or None, setting)
    try:
        described = json.loads(config.read_bytes())
        architecture = described["model_type"]
        if architecture not in _SIZE_KEYS:
            raise XcError(
                f"{model} is a '{architecture}' model. Set {setting} to a Whisper, wav2vec 2.0, "
                "HuBERT or WavLM model."
            )
        layers, width = (int(described[key]) for key in _SIZE_KEYS[architecture])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise XcError(
            f"Cannot read {config} ({error!r}). Set {setting} to a hub name, or to a folder that "
            "transformers' save_pretrained wrote."
        ) from error
    revision = _content_hash(folder) if local else config.parent.name  # snapshots/COMMIT/
    return Checkpoint(source, revision, local, architecture, layers, width)


def _download_config(name: str, revision: str | None, setting: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json", revision=revision))
    except Exception as error:  # the hub's errors, its HTTP client's and the disk's share no base
        reason = str(error).strip().partition("\n")[0]
        raise XcError(
            f"'{name}' is not a folder, and cannot be fetched from the Hugging Face hub: {reason} "
            f"Check the name and the network, or give a folder with --set {setting}=FOLDER."
        ) from error


def _content_hash(folder: Path) -> str:
    whole = hashlib.sha256()
    for file in sorted({file for pattern in _MODEL_FILES for file in folder.glob(pattern)}):
        try:
            with file.open("rb") as stream:
                whole.update(file.name.encode() + hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise XcError(f"Cannot read {file}: {error.strerror}.") from error
    return whole.hexdigest()[:40]
