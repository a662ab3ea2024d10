"""Gives the files in `--features` short names, and keeps their paths in a run's settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xcorpus
from xcorpus import Use, XcError
from xcorpus_formats.features.files import Npz

if TYPE_CHECKING:
    from xcorpus_formats.features.outside.extractor import FromFile


@dataclass
class FeatureFiles(Npz):
    """Features made elsewhere, for --features FILE; and NumPy's .npz as a format for them.

    `paths` has each file by the name that it goes by in the run. `without` names columns that are
    no features.
    """

    name = "feature-files"
    paths: dict[str, str] = field(default_factory=dict)
    without: tuple[str, ...] = ()

    def names_a_file(self, part: str) -> bool:
        """Whether a part of `--features` is a file, and no installed feature set."""
        return bool(re.search(r"[./\\]", part)) and part not in xcorpus.plugins().names("features")

    def declared(self, features: Any, settings: Mapping[str, Any]) -> tuple[list[str], Any]:
        """Give `--features` with a name in place of each file, and settings with their paths."""
        given = [features] if isinstance(features, str | os.PathLike) else features or ()
        sets = [parsed for text in given for parsed in _sets_in(os.fspath(text))]
        known = dict(settings.get(key := f"{self.name}.paths", {}))
        files = [p for parts, _ in sets for p in parts if self.names_a_file(p) and p not in known]
        paths = {file: _absolute(file) for file in files}
        names = {file: _name(path, paths.values()) for file, path in paths.items()}
        known |= {names[file]: path for file, path in paths.items()}
        texts = ["+".join(names.get(part, part) for part in parts) + kept for parts, kept in sets]
        return texts, {**settings, key: known} if known else dict(settings)

    def extractor(self, part: str) -> FromFile:
        """Load a file, which is given by its name in `paths` or by its path."""
        from xcorpus_formats.features.outside.extractor import FromFile
        from xcorpus_formats.features.outside.vectors import load

        path = self.paths.get(part) or _absolute(part)
        return FromFile(part if part in self.paths else _name(path), load(path, self.without))

    def digests(self) -> dict[str, str]:
        """Give each file's SHA-256."""
        return {name: self.extractor(name).version for name in self.paths}

    def describe_use(self, use: Use) -> str:
        return "; ".join(self.extractor(name).describe_use(use) for name in self.paths)


def _sets_in(text: str) -> list[tuple[list[str], str]]:
    """Give the parts of each set between commas, and any `[0 3]`. A path may hold `,` and `+`."""
    if os.path.isfile(text) and Path(text).suffix:  # noqa: PTH113  (which takes any text)
        return [([text], "")]
    sets = []
    for name in filter(None, map(str.strip, text.split(","))):
        parts, columns = xcorpus.FeatureSet.parse(name)
        sets.append((parts, name[name.rindex("[") :] if columns else ""))
    return sets


def _absolute(file: str) -> str:
    return os.path.abspath(os.path.expanduser(file))  # noqa: PTH100, PTH111  (links keep their names)


def _name(path: str, others: Iterable[str] = ()) -> str:
    """Give the shortest end of a path that tells it from the others. A `*` keeps its folder."""
    parts, rivals = Path(path).parts, [Path(other).parts for other in others if other != path]

    def ending(of: tuple[str, ...], count: int) -> str:
        return re.sub(r"[\s,+\[\]]", "_", "/".join(of[-count:]))

    for count in range(2 if parts[-1].startswith("*") else 1, len(parts) + 1):
        if all(ending(parts, count) != ending(rival, count) for rival in rivals):
            return ending(parts, count)
    raise XcError(f"Another file in --features is called too much like {path}. Rename one.")
