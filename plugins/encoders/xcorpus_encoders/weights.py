"""Reads an encoder's tensors from safetensors files, and fetches only those that it uses.

Such a file starts with the length of its header, in eight bytes. The header is JSON, and gives each
tensor's type, shape, and place among the bytes that follow.
"""

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import ml_dtypes
import numpy as np

from xcorpus import Floats, XcError, screen
from xcorpus_encoders import hub
from xcorpus_encoders.checkpoints import Checkpoint

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": ml_dtypes.bfloat16}
_LONGEST_HEADER = 100_000_000  # bytes, as the format has it


class _Place(NamedTuple):
    file: str
    span: range
    dtype: str
    shape: list[int]


class Weights:
    """The tensors whose names start with one of `parts`, such as `conv1.` or `layers.3.`.

    A name lacks whatever the file puts before the first part, and any `encoder.` after that.
    """

    def __init__(self, checkpoint: Checkpoint, parts: Sequence[str], progress: bool) -> None:
        self._source = checkpoint.source
        self._files: _Folder | hub.Repository = (
            _Folder(Path(checkpoint.location()["pretrained_model_name_or_path"]))
            if checkpoint.local
            else hub.Repository(checkpoint.source, checkpoint.revision)
        )
        with self._explained():
            shards = self._shards()
            keys = _named(list(shards), parts)
            headers = {file: self._header(file) for file in {shards[k] for k in keys.values()}}
            self._places = {name: headers[shards[key]][key] for name, key in keys.items()}
            if isinstance(self._files, hub.Repository):
                self._fetch(self._files, progress)

    def __call__(self, name: str) -> Floats:
        """Give a tensor in float32."""
        if name not in self._places:
            raise XcError(f"The model {self._source} lacks its weights {name}. Use a whole copy.")
        file, span, dtype, shape = self._places[name]
        with self._explained():
            if dtype not in _TYPES:
                raise XcError(f"The model {self._source} is quantised. Use one with float weights.")
            values = np.frombuffer(self._files.read(file, span), _TYPES[dtype])
            return values.reshape(shape).astype(np.float32)

    def _shards(self) -> Mapping[str, str]:
        """Give each key's file. What this machine has is tried first, as it may be offline."""
        if self._files.holds(_WHOLE) or not self._files.holds(_INDEX):
            with contextlib.suppress(FileNotFoundError):
                return dict.fromkeys(self._header(_WHOLE), _WHOLE)
        if index := self._files.small_file(_INDEX):
            return dict(json.loads(index)["weight_map"])
        raise XcError(
            f"The model {self._source} has no {_WHOLE}. Save it again with transformers' "
            "save_pretrained. For Whisper, --features embeddings also reads PyTorch's files."
        )

    def _header(self, file: str) -> dict[str, _Place]:
        start = 8 + int.from_bytes(self._files.read(file, range(8)), "little")
        if not 8 < start <= _LONGEST_HEADER:
            raise ValueError(f"{file} is not a safetensors file")
        header = json.loads(self._files.read(file, range(8, start)))
        header.pop("__metadata__", None)
        spans = {key: range(*(start + n for n in t["data_offsets"])) for key, t in header.items()}
        return {key: _Place(file, spans[key], t["dtype"], t["shape"]) for key, t in header.items()}

    def _fetch(self, repository: hub.Repository, progress: bool) -> None:
        places = self._places.values()
        lacking = {
            file: repository.lacking(file, [p.span for p in places if p.file == file])
            for file in sorted({place.file for place in places})
        }
        total = sum(len(place.span) for place in places)
        done = total - sum(len(span) for spans in lacking.values() for span in spans)
        bar = screen.progress_bar()
        task = bar.add_task(
            f"Downloading {repository.name} (MB)", total=round(total / 1e6), completed=done // 10**6
        )

        def advance(size: int) -> None:
            nonlocal done
            done += size
            bar.update(task, completed=round(done / 1e6))

        with bar if progress and done < total else contextlib.nullcontext():
            for file, spans in lacking.items():
                repository.fetch(file, spans, advance)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise XcError(
                f"Cannot load the model {self._source}: {error}. Fetch it again."
            ) from error


class _Folder(NamedTuple):
    """A model on this machine, read as a `hub.Repository` is."""

    path: Path

    def holds(self, file: str) -> bool:
        return (self.path / file).is_file()

    def small_file(self, file: str) -> bytes | None:
        return (self.path / file).read_bytes() if self.holds(file) else None

    def read(self, file: str, span: range) -> bytes:
        return hub.read_span(self.path / file, span)


def _named(keys: Sequence[str], parts: Sequence[str]) -> dict[str, str]:
    """Give the key of each tensor that is used, by its name."""
    roots = [key[: f".{key}".index(f".{parts[0]}")] for key in keys if f".{parts[0]}" in f".{key}"]
    root = min(roots, key=len, default="")
    names = {k[len(root) :].removeprefix("encoder."): k for k in keys if k.startswith(root)}
    return {name: key for name, key in names.items() if name.startswith(tuple(parts))}
