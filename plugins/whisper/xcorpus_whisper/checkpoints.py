"""From a model's name to one fixed set of weights, without loading them."""

import contextlib
import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import xcorpus
from xcorpus import XcError

_MODEL_FILES = ("*config.json", "*.index.json", "*.safetensors", "pytorch_model*.bin")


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
    bands: int = 0
    positions: int = 0
    """With `bands`, the size of Whisper's input."""

    @staticmethod
    def is_folder(model: str) -> bool:
        """Whether a `model` setting names a folder."""
        return Path(model).expanduser().is_dir()

    def location(self) -> dict[str, Any]:
        """Give the arguments with which `from_pretrained` reads exactly these weights."""
        if self.local and _content_hash(Path(self.source)) != self.revision:
            raise XcError(
                f"The model in {self.source} changed during the run, or a worker has another one "
                "there. Every worker needs the same model at the same path."
            )
        pinned = {} if self.local else {"revision": self.revision}
        return {"pretrained_model_name_or_path": self.source, **pinned}

    def file(self, name: str, progress: bool) -> Path | None:
        """Give one of the model's files, fetched if need be, or None if it has no such file."""
        if not self.local:
            return _fetched(self.source, name, self.revision, progress)
        path = Path(self.location()["pretrained_model_name_or_path"], name)
        return path if path.is_file() else None


def find(model: str, setting: str, architectures: Sequence[str]) -> Checkpoint:
    """Resolve a folder, a hub name or NAME@REVISION. Of a hub model only config.json is fetched."""
    if local := Checkpoint.is_folder(model):
        source = str(Path(model).expanduser().resolve())
        config, revision = Path(source, "config.json"), _content_hash(Path(source))
    else:
        source, _, wanted = model.partition("@")
        config, revision = _hub_config(source, wanted, setting)
    try:
        about = json.loads(config.read_bytes())
        if (architecture := about["model_type"]) not in architectures:
            raise XcError(
                f"{model} is a '{architecture}' model. Set {setting} to one of these kinds: "
                f"{', '.join(architectures)}."
            )
        keys = ["num_hidden_layers", "hidden_size", "num_attention_heads"]
        if architecture == "whisper":
            keys = ["encoder_layers", "d_model", "encoder_attention_heads"]
            keys += ["num_mel_bins", "max_source_positions"]
            if about.get("activation_function", "gelu") != "gelu":
                raise ValueError("its activation is not Whisper's")
        return Checkpoint(source, revision, local, architecture, *(int(about[k]) for k in keys))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise XcError(
            f"Cannot read {config} ({error!r}). Set {setting} to a hub name, or to a folder that "
            "transformers' save_pretrained wrote."
        ) from error


def _hub_config(name: str, wanted: str, setting: str) -> tuple[Path, str]:
    """Configs are kept beside the graphs, which then need neither the hub nor its cache."""
    home = xcorpus.cache_folder() / "models" / "configs" / quote(name, safe="")
    pinned = re.fullmatch("[0-9a-f]{40}", wanted)
    kept = sorted(home.glob(f"{wanted if pinned else '*'}.json"), key=os.path.getmtime)
    if kept and pinned:
        return kept[0], wanted
    try:
        config = _fetched(name, "config.json", wanted or None, progress=False)
    except XcError as error:
        if kept and not wanted:
            return kept[-1], kept[-1].stem
        raise XcError(
            f"{error} It is not a folder either: --set {setting}=FOLDER gives one."
        ) from error
    if config is None:
        raise XcError(f"'{name}' has no config.json. Set {setting} to a transformers model.")
    commit = config.parent.name  # snapshots/COMMIT/
    with contextlib.suppress(OSError):
        if not (copy := home / f"{commit}.json").exists():
            home.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(config, draft := home / f"{os.getpid()}.draft")
            draft.replace(copy)
    return config, commit


def _fetched(name: str, file: str, revision: str | None, progress: bool) -> Path | None:
    """Without a revision, what was fetched before is used: features do not move with the hub."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        if not revision and isinstance(cached := try_to_load_from_cache(name, file), str):
            return Path(cached)
        if not progress:
            disable_progress_bars("huggingface_hub.http_get")
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None
    except Exception as error:  # the hub's errors, its HTTP client's and the disk's share no base
        reason = str(error).strip().partition("\n")[0]
        raise XcError(
            f"Cannot fetch {file} of '{name}' from the Hugging Face hub: {reason} Check the name "
            "and the network."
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
