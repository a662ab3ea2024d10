"""Which format reads a file, by its extension."""

import functools
import os
from pathlib import PurePath
from typing import Any

from xcorpus import XcError, plugins


def is_audio(path: str | os.PathLike[str]) -> bool:
    """Whether an installed audio format claims the file's extension."""
    return PurePath(path).suffix.lower() in claims("audio")


def is_table(path: str | os.PathLike[str]) -> bool:
    """Whether an installed table format claims the file's extension."""
    return PurePath(path).suffix.lower() in claims("table")


def format_of(holds: str, path: str | os.PathLike[str]) -> Any:
    """Give the format of `audio`, a `table` or `features` that claims a file, or None."""
    suffix = PurePath(path).suffix.lower()
    claimants = claims(holds).get(suffix, [None])
    added = [one for one in claimants if not type(one).__module__.startswith("xcorpus_formats.")]
    if len(added) > 1:
        names = " and ".join(sorted(f"'{one.name}'" for one in added))
        raise XcError(f"The formats {names} each claim {suffix} files. Uninstall all but one.")
    return (added or claimants)[0]


def claims(holds: str) -> dict[str, list[Any]]:
    """Give the formats that claim each extension."""
    return _claims(holds, *plugins().hook.xcorpus_formats.get_hookimpls())


@functools.lru_cache(8)  # a folder scan asks for each file
def _claims(holds: str, *implementations: Any) -> dict[str, list[Any]]:
    claimants: dict[str, list[Any]] = {}
    for implementation in implementations:
        for one in implementation.function():
            for extension in one.extensions if getattr(one, "holds", "") == holds else ():
                claimants.setdefault(extension.lower(), []).append(one)
    return claimants
