"""Fetches parts of a model's files from the Hugging Face hub, and keeps them for use offline."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

from xcorpus import XcError
from xcorpus_encoders import store

CONFIG = "config.json"

_TRIES = 4  # in a row that bring nothing new
_BUSY = (429, 500, 502, 503, 504)
_PIN = "commit"  # that a name without a revision stands for


def config(name: str, wanted: str, setting: str) -> tuple[bytes, str]:
    """Give config.json and its commit.

    Without a revision, what was fetched before is used: features do not move with the hub.
    """
    home = _home(name)
    commit = wanted or (store.read(home / _PIN) or b"").decode()
    if re.fullmatch("[0-9a-f]{40}", commit) and (kept := store.read(home / commit / CONFIG)):
        return kept, commit
    with _explained(name, CONFIG, f"--set {setting}=FOLDER gives a folder instead."):
        path = _downloaded(name, CONFIG, commit or None)
    if path is None:
        raise XcError(f"'{name}' has no {CONFIG}. Set {setting} to a transformers model.")
    text, commit = path.read_bytes(), path.parent.name  # snapshots/COMMIT/
    with contextlib.suppress(XcError):  # a cache that is read-only may have all that is needed
        store.write(home / commit / CONFIG, text)
        if not wanted:
            store.write(home / _PIN, commit.encode())
    return text, commit


@dataclass(frozen=True)
class Repository:
    """One commit of a model. A file that the hub's own cache holds whole is read from there."""

    name: str
    commit: str

    def holds(self, file: str) -> bool:
        """Whether this machine has some of a file."""
        return bool(self._whole(file)) or self._part(file, range(0)).parent.is_dir()

    def small_file(self, file: str) -> bytes | None:
        """Give a whole file, or None if the model has no such file."""
        if kept := store.read(place := self._part(file, range(0))):
            return kept
        with _explained(self.name, file):
            path = _downloaded(self.name, file, self.commit)
        if path is None:
            return None
        store.write(place, content := path.read_bytes())
        return content

    def read(self, file: str, span: range) -> bytes:
        """Give some bytes of a file. Raises FileNotFoundError if the model has no such file."""
        self.fetch(file, self.lacking(file, [span]), lambda _: None)
        whole = self._whole(file)
        return read_span(whole, span) if whole else store.kept(self._part(file, span)).read_bytes()

    def lacking(self, file: str, spans: Sequence[range]) -> list[range]:
        """List the spans that are not on this machine, or are damaged."""
        if self._whole(file):
            return []
        return [span for span in spans if not store.find(self._part(file, span))]

    def fetch(self, file: str, spans: Sequence[range], advance: Callable[[int], None]) -> None:
        """Keep each span as it arrives, so that a transfer that breaks loses only one.

        Neighbours share a request. `advance` is told each span's size. From a server that sends
        no parts, the whole file goes to the hub's own cache.
        """
        waiting, fruitless = sorted(spans, key=lambda span: span.start), 0
        with _explained(self.name, file, "The same command goes on from what has come."):
            while waiting:
                try:
                    for span, content in self._received(file, _first_run(waiting)):
                        store.write(self._part(file, span), content)
                        waiting.remove(span)
                        advance(len(span))
                        fruitless = 0
                except _NoPartsError:
                    _downloaded(self.name, file, self.commit, progress=True)
                    return
                except _BrokenTransferError:
                    if (fruitless := fruitless + 1) == _TRIES:
                        raise

    def _received(self, file: str, run: Sequence[range]) -> Iterator[tuple[range, bytes]]:
        from huggingface_hub import constants, errors, hf_hub_url, utils

        first, last = run[0].start, run[-1].stop - 1
        wanted = {"Range": f"bytes={first}-{last}", "Accept-Encoding": "identity"}
        with utils.http_stream_backoff(
            "GET",
            hf_hub_url(self.name, file, revision=self.commit),
            headers=utils.build_hf_headers(headers=wanted),
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            max_retries=2,
            retry_on_status_codes=_BUSY,
        ) as response:
            try:
                utils.hf_raise_for_status(response)
            except errors.RemoteEntryNotFoundError as error:
                raise FileNotFoundError(file) from error
            answered = response.headers.get("Content-Range", "")
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                raise _NoPartsError
            if not answered.startswith(f"bytes {first}-{last}/"):
                raise ValueError("the file is cut off, or the server sent another part of it.")
            chunks, held = response.iter_bytes(), bytearray()
            for span in run:
                try:
                    while len(held) < len(span):
                        held += next(chunks)
                except Exception as error:  # the hub's releases differ in their HTTP client
                    raise _BrokenTransferError("the transfer keeps breaking off.") from error
                yield span, bytes(held[: len(span)])
                del held[: len(span)]

    def _part(self, file: str, span: range) -> Path:
        return _home(self.name) / self.commit / quote(file, safe="") / f"{span.start}-{span.stop}"

    def _whole(self, file: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.name, file, revision=self.commit)
        return Path(cached) if isinstance(cached, str) else None


def read_span(file: Path, span: range) -> bytes:
    """Read some bytes of a file on this machine."""
    with file.open("rb") as stream:
        if span.stop > stream.seek(0, os.SEEK_END):
            raise ValueError(f"{file} is cut off")
        stream.seek(span.start)
        return stream.read(len(span))


class _NoPartsError(Exception):
    """The server would send the whole file."""


class _BrokenTransferError(Exception):
    """The answer ended before the bytes that it promised."""


def _first_run(spans: Sequence[range]) -> Sequence[range]:
    gaps = (at for at in range(1, len(spans)) if spans[at].start != spans[at - 1].stop)
    return spans[: next(gaps, len(spans))]


def _home(name: str) -> Path:
    return store.home() / "downloads" / quote(name, safe="")


def _downloaded(name: str, file: str, revision: str | None, progress: bool = False) -> Path | None:
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    if not revision and isinstance(cached := try_to_load_from_cache(name, file), str):
        return Path(cached)
    (enable_progress_bars if progress else disable_progress_bars)("huggingface_hub.http_get")
    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None


@contextlib.contextmanager
def _explained(name: str, file: str, advice: str = "") -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise XcError(
            f"The model '{name}' is gated. Accept its terms at https://huggingface.co/{name}, "
            "then log in with `hf auth login` or set HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise XcError(
            f"'{name}' is neither a folder nor a model on the Hugging Face hub. Check its "
            f"spelling. A private model needs `hf auth login` or HF_TOKEN. {advice}".strip()
        ) from error
    except errors.RevisionNotFoundError as error:
        raise XcError(f"The model '{name}' has no such revision. Check what follows @.") from error
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        if isinstance(error, XcError) or type(error) is FileNotFoundError:
            raise
        reason = (str(error.__cause__ or "") or str(error)).strip().partition("\n")[0].rstrip(".")
        raise XcError(
            f"Cannot fetch {file} of '{name}' from the Hugging Face hub: {reason}. Check the name "
            f"and the network. {advice}".strip()
        ) from error
