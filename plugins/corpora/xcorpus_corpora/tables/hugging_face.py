"""What Hugging Face's Parquet files hold beyond a table: the audio, and the names of classes."""

import hashlib
import json
import re
import uuid
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from xcorpus import Columns, XcError, unpacked_folder
from xcorpus_formats.tables.records import opened_parquet

_ROWS_AT_ONCE = 16
_SHARD = re.compile(r"-\d{5}-of-(\d{5})")


def is_parquet(path: Path) -> bool:
    """Go by the extension, as the table's reader does."""
    return path.suffix.lower() in (".parquet", ".pq")


def embedded_columns(path: Path) -> list[str]:
    """Name the columns that hold audio files' bytes."""
    import pyarrow as pa

    def holds_audio(field: Any) -> bool:
        if pa.types.is_struct(field.type):
            return bool(field.type.get_field_index("bytes") >= 0)
        return "binary" in str(field.type) and field.name.lower() in ("audio", "wav", "bytes")

    with opened_parquet(path) as file:
        kinds = {name: about.get("_type") for name, about in _features(file).items()}
        binary = [field.name for field in file.schema_arrow if holds_audio(field)]
    return [name for name in binary if kinds.get(name, "Audio") == "Audio"]


def with_class_names(table: Columns) -> Columns:
    """Replace the numbers of each ClassLabel column by their names. -1 is no label."""
    cells = dict(table.cells)
    with opened_parquet(table.path) as file:
        features = _features(file)
    for name, about in features.items():
        if isinstance(names := about.get("names"), list) and (key := name.casefold()) in cells:
            meanings = {str(at): str(word) for at, word in enumerate(names)} | {"-1": "", "": ""}
            for row, cell in enumerate(cells[key]):
                if cell not in meanings and cell not in names:
                    raise XcError(
                        f"{table.place(row)}: the {name} is {cell}, but the file names only "
                        f"{len(names)} classes. Export it again."
                    )
            cells[key] = [meanings.get(cell, cell) for cell in cells[key]]
    return replace(table, cells=cells)


def with_audio_unpacked(table: Columns, column: str) -> Columns:
    """Write each row's audio into the cache, under its content, and put that path in its cell.

    Tables of one folder share a folder there, as their speakers are the same people.
    """
    home = table.path.parent.resolve()
    folder = unpacked_folder().absolute() / _digest(bytes(home.parent)) / (home.name or "root")
    names = list(table.cells[column.casefold()])
    with opened_parquet(table.path) as file:
        batches = file.iter_batches(_ROWS_AT_ONCE, columns=[column], use_threads=False)
        for row, value in enumerate(v for batch in batches for v in batch.column(0).to_pylist()):
            if audio := value.get("bytes") if isinstance(value, dict) else value:
                name = re.sub(r"[^\w.-]", "_", PurePosixPath(names[row].replace("\\", "/")).name)
                names[row] = str(_kept(folder / f"{_digest(audio)}-{name[-50:] or 'audio'}", audio))
    return replace(table, cells={**table.cells, column.casefold(): names})


def shard_note(path: Path) -> str | None:
    """Say that a file is only a part of its split."""
    if (shard := _SHARD.search(path.stem)) and int(shard[1]) > 1:
        return f"this file is one of {int(shard[1])}. Give their folder to read all as one corpus."
    return None


def _kept(path: Path, audio: bytes) -> Path:
    try:
        if not (path.is_file() and path.read_bytes() == audio):
            path.parent.mkdir(parents=True, exist_ok=True)
            (draft := path.with_name(f".{uuid.uuid4().hex}")).write_bytes(audio)
            draft.replace(path)
    except OSError as error:
        raise XcError(
            f"Cannot unpack audio into {path.parent}: {error.strerror}. Set XC_CACHE to a writable "
            "folder with free space."
        ) from error
    return path


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _features(file: Any) -> dict[str, dict[str, Any]]:
    about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
    features = about.get("info", {}).get("features") or {}
    return {name: feature for name, feature in features.items() if isinstance(feature, dict)}
