"""The format of a corpus's description. docs/describing-a-corpus.md explains each key."""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

import pydantic

from xcorpus import XcError
from xcorpus_corpora.name_patterns import Pattern

FIELD = re.compile(r"\{([^{}]+)\}")

_RANGE = re.compile(r"(\d+)\.\.(\d+)")
_FORMS = {"tables": " Start each with [[tables]].", "scale": " Write it as [1, 5]."}


def filled(template: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` by its value."""
    return FIELD.sub(lambda field: values.get(field[1], ""), template)


class _Strict(pydantic.BaseModel, extra="forbid"):
    pass


class Table(_Strict):
    """A table of the corpus. A row belongs to the clips whose fields it matches."""

    name: str
    match: dict[str, str]
    take: dict[str, str | list[str]]
    optional: bool = False

    @property
    def taken(self) -> dict[str, list[str]]:
        """`take`, with a list for each field."""
        return {key: [own] if isinstance(own, str) else own for key, own in self.take.items()}


class Expected(_Strict):
    """The publisher's counts."""

    clips: int | None = None
    speakers: int | None = None
    classes: dict[str, int] = {}


class Description(_Strict):
    """All that is known of a corpus."""

    language: str = ""
    style: Literal["", "acted", "read", "elicited", "semi-natural", "natural"] = ""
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
            found = cls.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise XcError(f"{file}: {place}: {first['msg']}.{_FORMS.get(place, '')}") from error
        except (OSError, ValueError) as error:
            raise XcError(f"Cannot read {file}: {error}.") from error
        for fault in found._faults():
            raise XcError(f"{file}: {fault}")
        return found

    def compiled(self) -> list[Pattern]:
        """Give the patterns, in which a field with codes matches only those."""
        choices = {
            field: [r"\d+" if _RANGE.fullmatch(code) else re.escape(code) for code in own]
            for field, own in self.codes.items()
        }
        return [Pattern(text, choices) for text in self.patterns]

    def decoded(self, field: str, code: str) -> str:
        """Give what a field's code means, or else the code."""
        for key, meaning in self.codes.get(field, {}).items():
            span = _RANGE.fullmatch(key)
            within = span and code.isdecimal() and int(span[1]) <= int(code) <= int(span[2])
            if within or key.casefold() == code.casefold():
                return meaning
        return code

    def _faults(self) -> Iterator[str]:
        """Name the slips that would otherwise give wrong labels without a word."""
        in_paths = {name for pattern in self.compiled() for name in pattern.fields}
        known = {"file", *in_paths, *self.fields, *(name for t in self.tables for name in t.take)}
        named = [*self.codes, *(name for table in self.tables for name in table.match)]
        for name in (name for name in named if name not in known):
            yield f"nothing gives '{name}'. The fields are: {', '.join(sorted(known))}."
        for name, text in self.fields.items():
            if text in in_paths or not set(FIELD.findall(text)) <= in_paths:
                yield f"the field {name} = '{text}' must name fields of the patterns, in braces."
        for name, texts in (item for table in self.tables for item in table.taken.items()):
            if not all(map(FIELD.search, texts)):
                yield f"take {name} must name a column in braces, as in '{{COLUMN}}'."
        for name, own in self.codes.items():
            spans = sorted((int(m[1]), int(m[2])) for m in map(_RANGE.fullmatch, own) if m)
            if any(a[1] >= b[0] for a, b in itertools.pairwise(spans)):
                yield f"the ranges of {name} overlap."
        for key in (self.leave_out.keys() | self.fields.keys()) & {"folder", "tier", "licence"}:
            yield f"'{key}' belongs above the first [section]."
