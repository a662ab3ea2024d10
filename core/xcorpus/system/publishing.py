"""Puts output in place without destroying what `xc` did not write, or tearing what it did.

Beside its output `xc` keeps a hidden folder, `.xc`, whose `written.json` holds the hash of each
file that it wrote. A file is replaced or removed only if it still has that hash. New files are
staged in `.xc` and moved in once all are complete; if that is interrupted, the next use ends it.
"""

import contextlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from xcorpus.errors import XcError
from xcorpus.system.digests import file_digest
from xcorpus.system.locks import locked

RUN = "run"
"""The owner of a run folder's files."""

_LEDGER = "written.json"
_LEASE = "lease"
_ABANDONED = 24 * 3600  # seconds after which a staging folder belongs to a run that was killed

Ledger = dict[str, dict[str, str]]
"""By owner, each file's relative path and hash. An owner's files are replaced as a whole."""


def check_free(folder: Path, names: Iterable[str], owner: str = RUN) -> None:
    """Raise `XcError` if writing these names into the folder would destroy somebody's file.

    Whatever the owner wrote last time is likely to be written again, so it is checked too.
    """
    if folder.exists() and not folder.is_dir():
        raise XcError(f"{folder} is a file, but a folder is needed. Choose another --out.")
    finish(folder)
    ledger = _read(folder / ".xc")
    names = [*names, *ledger.get(owner, {})]
    _check(folder, names, ledger, owner)
    _check_closed(folder, names, "Nothing was changed.")


def check_file_free(path: Path) -> None:
    """Raise `XcError` if `publishing_file` would refuse this path."""
    check_free(path.parent, [path.name], f"file {path.name}")


@contextlib.contextmanager
def publishing(folder: Path, owner: str) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files replace the owner's earlier ones."""
    home = folder / ".xc"
    try:
        home.mkdir(parents=True, exist_ok=True)
        for old in home.glob("staging-*"):
            with contextlib.suppress(FileNotFoundError):
                if time.time() - old.stat().st_mtime > _ABANDONED:
                    shutil.rmtree(old)
        with tempfile.TemporaryDirectory(prefix="staging-", dir=home) as temporary:
            staged = Path(temporary, "ready", "files")
            staged.mkdir(parents=True)
            yield staged
            written = {name: file_digest(str(staged / name)) or "" for name in _names(staged)}
            with locked(home / _LEASE):
                _move_in(folder)
                ledger = _read(home)
                _check(folder, written, ledger, owner)
                (staged.parent / _LEDGER).write_text(json.dumps(ledger | {owner: written}))
                staged.parent.rename(home / "ready")
                _move_in(folder)
    except OSError as error:
        raise XcError(
            f"Cannot write to {folder}: {error.strerror or error}. Earlier results are unchanged. "
            "Free some space, or choose another --out."
        ) from error


@contextlib.contextmanager
def publishing_file(path: Path) -> Iterator[Path]:
    """Yield a path to write. If the block succeeds, that file replaces `path`."""
    with publishing(path.parent, f"file {path.name}") as staged:
        yield staged / path.name


def finish(folder: Path) -> None:
    """Complete a replacement that was interrupted."""
    if (folder / ".xc" / "ready").exists():
        with locked(folder / ".xc" / _LEASE):
            _move_in(folder)


def _move_in(folder: Path) -> None:
    home = folder / ".xc"
    ready = home / "ready"
    if (ready / _LEDGER).exists():
        current = {name for files in _read(ready).values() for name in files}
        outdated = [
            name
            for files in _read(home).values()
            for name in files.keys() - current
            if folder.resolve() in (folder / name).resolve().parents
            and file_digest(str(folder / name)) == files[name]
        ]
        new = _names(ready / "files")
        kept = f"The new files are kept in {ready}, and the next xc command that uses {folder}"
        _check_closed(folder, [*outdated, *new], f"{kept} puts them in place.")
        try:
            for name in outdated:
                (folder / name).unlink()
            for name in new:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / "files" / name).replace(folder / name)
            (ready / _LEDGER).replace(home / _LEDGER)
        except OSError as error:
            raise XcError(f"{folder} is partly replaced: {error}. {kept} completes it.") from error
    shutil.rmtree(ready, ignore_errors=True)


def _check_closed(folder: Path, names: Iterable[str], consequence: str) -> None:
    """Windows replaces no file that a program has open, nor renames it, even to its own name."""
    for path in (folder / name for name in names):
        try:
            path.replace(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            raise XcError(
                f"Cannot replace {path}: {error.strerror or error}. If another program has it "
                f"open, close it. {consequence}"
            ) from error


def _check(folder: Path, names: Iterable[str], ledger: Ledger, owner: str) -> None:
    for name in names:
        path, ours = folder / name, ledger.get(owner, {}).get(name)
        if in_the_way := [folder / p for p in Path(name).parents if (folder / p).is_file()]:
            path, why = in_the_way[0], "is a file where a folder is needed"
        elif not path.exists() or (ours and file_digest(str(path)) == ours):
            continue
        elif ours:
            why = "has been edited since xc wrote it"
        elif any(name in files for files in ledger.values()):
            why = "belongs to the output of another command"
        else:
            why = "was not written by xc"
        raise XcError(f"{path} {why}, so it is kept. Move it, or choose another --out.")


def _names(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def _read(home: Path) -> Ledger:
    try:
        ledger: Ledger = json.loads((home / _LEDGER).read_text())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    return ledger
