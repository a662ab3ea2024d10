"""The format of a corpus's description. docs/describing-a-corpus.md explains each key."""

import tomllib
from pathlib import Path
from typing import Literal

import pydantic

from xcorpus import XcError


class _Strict(pydantic.BaseModel, extra="forbid"):
    pass


class Table(_Strict):
    """A table of the corpus. A row belongs to the clips whose fields it matches."""

    name: str
    match: dict[str, str]
    take: dict[str, str | list[str]]
    optional: bool = False


class Expected(_Strict):
    """The publisher's counts."""

    clips: int | None = None
    speakers: int | None = None
    classes: dict[str, int] = {}


class Description(_Strict):
    """All that is known of a corpus."""

    language: str = ""
    style: Literal["", "acted", "elicited", "natural"] = ""
    licence: str = ""
    commercial: bool | None = None
    citation: str = ""
    obtain: str = ""
    checked: Literal["", "audio", "file list", "description"] = ""
    note: str = ""
    folder: str = "."
    patterns: list[str] = pydantic.Field(min_length=1)
    codes: dict[str, dict[str, str]] = {}
    fields: dict[str, str] = {}
    tables: list[Table] = []
    tier: str = ""
    scale: tuple[float, float] | None = None
    leave_out: dict[str, str] = {}
    expected: Expected = Expected()

    @classmethod
    def read(cls, file: Path) -> "Description":
        """Load and check a file."""
        try:
            return cls.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise XcError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
        except (OSError, ValueError) as error:
            raise XcError(f"Cannot read {file}: {error}.") from error
