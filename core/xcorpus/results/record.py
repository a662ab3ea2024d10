"""`run.toml`: how a run was made, in enough detail to make it again."""

import dataclasses
import hashlib
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import tomli_w

from xcorpus.corpus.utterances import Corpora
from xcorpus.errors import XcError
from xcorpus.experiment import Experiment
from xcorpus.hooks.registry import Entry
from xcorpus.hooks.settings import Components

FORMAT = 1
"""The version of the run folder's format."""

Chart = Literal["table", "bars", "boxes"]


@dataclass(frozen=True)
class PluginRecord:
    """A component that took part. `revision` is a feature set's own version."""

    kind: str
    name: str
    distribution: str
    version: str
    summary: str = ""
    citation: str = ""
    revision: str = ""


@dataclass(frozen=True)
class CorpusRecord:
    """A corpus as it was used. `digest` covers the audio, segments, speakers and labels."""

    name: str
    argument: str
    digest: str
    clips: int
    speakers: int
    licence: str = ""
    citation: str = ""


@dataclass(frozen=True)
class ExhibitRecord:
    """Describes the table in `exhibits/NAME.parquet`."""

    name: str
    title: str
    caption: str = ""
    chart: Chart = "table"


@dataclass(frozen=True)
class Record:
    """The content of `run.toml`."""

    __pydantic_config__ = {"extra": "forbid"}  # a misspelt key must not be ignored

    format: int = FORMAT
    xcorpus: str = ""
    study: str | None = None
    notes: tuple[str, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    corpora: tuple[CorpusRecord, ...] = ()
    plugins: tuple[PluginRecord, ...] = ()
    exhibits: tuple[ExhibitRecord, ...] = ()

    def write(self, path: Path) -> None:
        """Save as TOML."""
        path.write_text(tomli_w.dumps(_plain(dataclasses.asdict(self))), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Record":
        """Load and check a `run.toml`."""
        import pydantic

        try:
            content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise XcError(f"Cannot read {path}: {error}.") from error
        version = content.get("format")
        if not isinstance(version, int) or not content.get("experiments"):
            raise XcError(
                f"{path} is not a run.toml that xc wrote: it lacks a format or experiments."
            )
        if version > FORMAT:
            raise XcError(
                f"{path} has format {version}; this xcorpus reads up to {FORMAT}. Upgrade."
            )
        try:
            return pydantic.TypeAdapter(cls).validate_python(content)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise XcError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error

    def changes_since(self, earlier: "Record") -> list[str]:
        """Say which corpora and plugins differ from an earlier run's."""
        digests = {corpus.name: corpus.digest for corpus in earlier.corpora}
        versions = {(p.kind, p.name): (p.version, p.revision) for p in earlier.plugins}
        changed = [c.name for c in self.corpora if digests.get(c.name, c.digest) != c.digest]
        for plugin in self.plugins:
            now = plugin.version, plugin.revision
            if versions.get((plugin.kind, plugin.name), now) != now:
                changed.append(f"the {plugin.kind} plugin '{plugin.name}'")
        return [f"Changed since the recorded run: {', '.join(changed)}."] if changed else []


def record_of(
    experiment: Experiment, corpora: Corpora, components: Components, notes: Iterable[str]
) -> Record:
    """Describe one experiment on corpora whose audio has been read."""
    described = []
    for source in corpora.sources:
        clips = corpora.utterances[corpora.utterances["corpus"] == source.name]
        loader = components.get("corpus", source.loader)
        counts = len(clips), clips["person"].nunique()
        described.append(
            CorpusRecord(
                source.name,
                source.argument,
                _digest(clips),
                *counts,
                loader.licence,
                loader.citation,
            )
        )
    return Record(
        xcorpus=metadata.version("xcorpus"),
        notes=tuple(dict.fromkeys(notes)),
        experiments=(experiment,),
        corpora=tuple(described),
        plugins=tuple(map(_described, components.used())),
    )


def record_of_study(record: Record, study: Entry) -> Record:
    """Mark a record as a study's."""
    return dataclasses.replace(
        record, study=study.name, plugins=(_described(study), *record.plugins)
    )


def _described(entry: Entry) -> PluginRecord:
    revision = entry.component.version if entry.kind == "features" else ""
    about = entry.distribution, entry.version, entry.summary, entry.component.citation
    return PluginRecord(entry.kind, entry.name, *about, revision)


def _digest(clips: pd.DataFrame) -> str:
    columns = ["digest", "start", "end", "speaker", "emotion", "arousal", "valence"]
    lines = sorted(map(repr, clips[columns].astype(object).to_numpy().tolist()))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _plain(value: Any) -> Any:
    """Keep to what TOML can hold. It has no null, so such keys fall back on their default."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if isinstance(value, str | int | float) else str(value)
