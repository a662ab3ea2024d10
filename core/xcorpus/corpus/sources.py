"""What a CORPUS argument means: a loader, a subset, a path and a name to show."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

import xcorpus
from xcorpus.errors import XcError, blaming
from xcorpus.hooks.corpus import Corpus
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components
from xcorpus.system.folders import data_folder

CorpusArgument: TypeAlias = str | os.PathLike[str] | pd.DataFrame
"""A CORPUS as on the command line, or a DataFrame."""

TABLE_LOADER, FOLDER_LOADER, TOML_LOADER = "table", "folder", "described"
"""They read users' own corpora, which are named after their paths."""


@dataclass(frozen=True)
class Source:
    """One corpus of a run."""

    name: str
    loader: str
    subset: str | None
    path: Path

    @property
    def argument(self) -> str:
        """The CORPUS argument that means this source from any working folder."""
        if self.loader in (TABLE_LOADER, TOML_LOADER) and not self.subset:
            return str(self.path)
        return f"{self.loader}{':' + self.subset if self.subset else ''}={self.path}"

    def corpus(self, components: Components) -> Corpus:
        """Give the loader, with its settings and its facts of this source."""
        loader: Corpus = components.get("corpus", self.loader)
        with blaming("corpus loader", self.loader):
            return loader.for_path(self.path)


def parse_source(argument: CorpusArgument) -> Source:
    """Read `NAME=FOLDER`, `NAME:SUBSET=FOLDER`, a bare `NAME`, a path or a DataFrame."""
    if isinstance(argument, pd.DataFrame):
        argument = xcorpus.save_frame(argument)
    text = os.fspath(argument)
    head, equals, folder = text.partition("=")
    loader, _, subset = head.partition(":")
    as_path = _absolute(text)
    if loader in (TABLE_LOADER, TOML_LOADER) and folder:
        source = parse_source(_absolute(folder))
        if subset:
            _check_subset(source.name, subset, source.corpus(Components()))
        return replace(source, name=f"{source.name}:{subset}", subset=subset) if subset else source
    if as_path.is_file():
        reader = TOML_LOADER if as_path.suffix.lower() == ".toml" else TABLE_LOADER
        return Source(as_path.stem.replace("+", "_"), reader, None, as_path)
    if loader not in plugins().names("corpus"):
        if text and as_path.is_dir():
            return parse_source(f"{FOLDER_LOADER}={as_path}")
        if Path(head).suffix or len(Path(head).parts) > 1:
            raise XcError(f"There is no file {as_path}.")

    corpus = plugins().get("corpus", loader)
    if subset:
        _check_subset(loader, subset, corpus)
    if equals and not folder:
        raise XcError(f"'{text}' lacks a folder after the '='.")
    path = _absolute(folder or data_folder() / loader)
    if not path.exists():
        fetch = f", or try `xc download {loader}`" if corpus.archives else ""
        remedy = "" if folder else f" Write {head}=FOLDER{fetch}."
        raise XcError(f"There is no folder {path}.{remedy}")
    name = path.resolve().name.replace("+", "_") if loader == FOLDER_LOADER else head
    return Source(name or head, loader, subset or None, path.resolve())


def listed(arguments: CorpusArgument | Iterable[CorpusArgument]) -> Iterable[CorpusArgument]:
    """Take one CORPUS for a list of one."""
    return [arguments] if isinstance(arguments, str | os.PathLike | pd.DataFrame) else arguments


def parse_sources(arguments: Iterable[CorpusArgument]) -> list[Source]:
    """Read several arguments. Names that clash gain their folder's name, then a number."""
    sources = [parse_source(argument) for argument in arguments]
    for argument, count in Counter(source.argument for source in sources).items():
        if count > 1:
            raise XcError(f"The corpus {argument} is named twice.")
    for rename in (_with_folder, _with_number):
        counts = Counter(source.name for source in sources)
        sources = [
            replace(source, name=rename(source, at)) if counts[source.name] > 1 else source
            for at, source in enumerate(sources, start=1)
        ]
    return sources


def _check_subset(name: str, subset: str, corpus: Corpus) -> None:
    if subset not in corpus.subsets:
        known = ", ".join(corpus.subsets) or "none"
        raise XcError(f"{name} has no subset '{subset}'. Its subsets: {known}.")


def _absolute(path: str | Path) -> Path:
    """Keep the last part as it is: a linked table's audio is found beside the link."""
    expanded = Path(os.path.expanduser(path))  # noqa: PTH111  (Path raises on an unknown user)
    return expanded.parent.resolve() / expanded.name


def _with_folder(source: Source, _: int) -> str:
    if source.loader in (TABLE_LOADER, FOLDER_LOADER, TOML_LOADER):
        return f"{source.path.parent.name}/{source.name}".replace("+", "_")
    return f"{source.name}/{source.path.name}".replace("+", "_")


def _with_number(source: Source, number: int) -> str:
    return f"{source.name}#{number}"
