"""`run.toml`: how a run was made, in enough detail to make it again."""

import dataclasses
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import tomli_w

from xcorpus.errors import XcError
from xcorpus.experiment import Experiment
from xcorpus.notes import Note
from xcorpus.results import migrations

FORMAT = 3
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
    uses_test_audio: bool = False


@dataclass(frozen=True)
class Description:
    """A component's own words for what it did in one experiment, which is given by its place."""

    experiment: int
    kind: str
    name: str
    text: str


@dataclass(frozen=True)
class CorpusRecord:
    """A corpus as it was used. `digest` covers its audio and all its columns.

    `labels_digest` covers the audio, segments, speakers and labels: all that format 1 covered.
    """

    name: str
    argument: str
    digest: str
    clips: int
    speakers: int
    licence: str = ""
    citation: str = ""
    labels_digest: str = ""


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
    predictions: str = ""
    """A digest, by which a saved run knows its own."""
    notes: tuple[str, ...] = ()
    """Each is a `Note`."""
    experiments: tuple[Experiment, ...] = ()
    corpora: tuple[CorpusRecord, ...] = ()
    plugins: tuple[PluginRecord, ...] = ()
    descriptions: tuple[Description, ...] = ()
    exhibits: tuple[ExhibitRecord, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", tuple(map(Note, self.notes)))

    def write(self, path: Path) -> None:
        """Save as TOML."""
        notes = [{"text": str(note), "kind": Note(note).kind} for note in self.notes]
        content = _plain(dataclasses.asdict(self) | {"notes": notes})
        path.write_text(tomli_w.dumps(content), encoding="utf-8")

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
            migrations.upgrade_record(content)
            notes = tuple(Note(**note) for note in content.pop("notes", ()))
            record = pydantic.TypeAdapter(cls).validate_python(content)
        except (TypeError, KeyError, AttributeError) as error:
            raise XcError(f"{path} is damaged: {error!r}.") from error
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise XcError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
        return dataclasses.replace(record, notes=notes)

    def changes_since(self, earlier: "Record") -> list[str]:
        """Say which corpora and plugins differ from an earlier run's."""
        digests = {corpus.name: corpus.digest for corpus in earlier.corpora}
        versions = {(p.kind, p.name): (p.version, p.revision) for p in earlier.plugins}
        changed = [
            c.name
            for c in self.corpora
            if digests.get(c.name, c.digest) not in (c.digest, c.labels_digest)
        ]
        for plugin in self.plugins:
            now = plugin.version, plugin.revision
            if versions.get((plugin.kind, plugin.name), now) != now:
                changed.append(f"the {plugin.kind} '{plugin.name}'")
        notes = [f"Changed since the recorded run: {', '.join(changed)}."] if changed else []
        return notes + migrations.notes_on_repeating(earlier)


def _plain(value: Any) -> Any:
    """Keep to what TOML can hold. It has no null, so such keys fall back on their default."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if isinstance(value, str | int | float) else str(value)
