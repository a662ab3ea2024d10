"""The format of a corpus's description. docs/own-corpus.md explains each key."""

import difflib
import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from xcorpus import DIMENSIONS, XcError, emotion_name
from xcorpus_corpora.folders.name_patterns import OF_A_CLIP, SYNONYMS, Pattern
from xcorpus_formats import is_audio

FIELD = re.compile(r"\{([^{}]+)\}")

_RANGE = re.compile(r"(\d+(?:\.\d+)?)\.\.(\d+(?:\.\d+)?)")
_MEANINGFUL = (*OF_A_CLIP, "partition", *DIMENSIONS)
_PARITIES = ("even", "odd")
_FORMS = {
    "tables": " Start each with [[tables]].",
    "downloads": " Start each with [[downloads]].",
    "scale": " Write it as [1, 5].",
}


def filled(template: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` by its value."""
    return FIELD.sub(lambda field: values.get(field[1], ""), template)


def covers(code: str, value: str) -> bool:
    """Say whether a value is a code, lies in a range such as `1..24`, or is `odd` or `even`."""
    if code.casefold() == value.casefold():
        return True
    if code.isdecimal() and value.isdecimal():
        return int(code) == int(value)
    if code in _PARITIES:
        return value.isdecimal() and code == _PARITIES[int(value) % 2]
    span = _RANGE.fullmatch(code)
    is_number = span and value.replace(".", "", 1).isdecimal()
    return bool(span and is_number and float(span[1]) <= float(value) <= float(span[2]))


def _is_numeric(code: str) -> bool:
    return code in _PARITIES or bool(_RANGE.fullmatch(code))


def _meaning_themselves(codes: Any) -> Any:
    """Take a list of codes for a table. A number in one of its ranges stays as it is."""
    if isinstance(codes, list):
        return {code: "" if _is_numeric(code) else code for code in map(str, codes)}
    return codes


def _in_a_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Codes = Annotated[dict[str, str], pydantic.BeforeValidator(_meaning_themselves)]
Texts = Annotated[list[str], pydantic.BeforeValidator(_in_a_list)]


class _Strict(pydantic.BaseModel, extra="forbid", coerce_numbers_to_str=True):
    pass


class Table(_Strict):
    """A table of the corpus. A row belongs to the clips whose fields it matches."""

    name: str
    match: dict[str, str] = pydantic.Field(min_length=1)
    take: dict[str, Texts] = {}
    sets: dict[str, str] = {}
    optional: bool = False
    may_lack: Texts = []
    complete: bool = False

    @property
    def given(self) -> tuple[str, ...]:
        """The fields that its rows give."""
        return tuple(sorted([*self.take, *self.sets]))


class Download(_Strict):
    """An archive of the publisher's."""

    url: str = pydantic.Field(pattern="^https?://")
    md5: str = pydantic.Field("", pattern="^[0-9a-fA-F]{32}$")
    size: int | None = None


class Expected(_Strict):
    """The publisher's figures."""

    clips: int | None = None
    speakers: int | None = None
    classes: dict[str, int] = {}
    rate: int | None = None

    @property
    def by_emotion(self) -> dict[str, int]:
        """`classes`, by their names in the common vocabulary."""
        return {emotion_name(label): count for label, count in self.classes.items()}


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
    within: str = ""
    patterns: Texts = pydantic.Field(min_length=1)
    most_strays: float = pydantic.Field(0.1, ge=0, le=1)
    tier: str = ""
    scale: tuple[float, float] | None = None
    codes: dict[str, Codes] = {}
    fields: dict[str, str] = {}
    prefer: dict[str, list[str]] = pydantic.Field({}, max_length=1)
    tables: list[Table] = []
    leave_out: dict[str, str] = {}
    subsets: dict[str, dict[str, Texts]] = {}
    downloads: list[Download] = []
    expected: Expected = Expected()

    @classmethod
    def read(cls, file: Path) -> "Description":
        """Load and check a file."""
        try:
            about = cls.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
            fault = next(about._faults(), None)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            hint = _FORMS.get(place, "")
            if first["loc"][1:] and first["loc"][-1] in cls.model_fields:
                hint = " That key belongs above the first [section]."
            raise XcError(f"{file}: {place}: {first['msg']}.{hint}") from error
        except XcError as error:
            fault = str(error).replace("folder.pattern=", "the pattern ")
        except (OSError, ValueError) as error:
            raise XcError(f"Cannot read {file}: {error}.") from error
        if fault:
            raise XcError(f"{file}: {fault}")
        return about

    def compiled(self) -> list[Pattern]:
        """Give the patterns, in which a field with codes matches only those."""
        choices = {
            field: [r"\d+" if _is_numeric(code) else re.escape(code) for code in codes]
            for field, codes in self.codes.items()
        }
        texts = (text.rpartition(".")[0] if is_audio(text) else text for text in self.patterns)
        return [Pattern(text, choices) for text in texts]

    def meaning(self, field: str, value: str) -> str | None:
        """Give what a field's value means. None if the field has codes, and this is not one."""
        if field not in self.codes:
            return value
        codes = self.codes[field]
        if value in codes:
            return codes[value] or value
        return next((meant or value for code, meant in codes.items() if covers(code, value)), None)

    def cell_meaning(self, field: str, cell: str, place: object) -> str:
        """Tables and tiers may spell a value out. A number that is no code is an error."""
        if (meant := self.meaning(field, cell)) is None and cell.replace(".", "", 1).isdecimal():
            codes = " or ".join(self.codes[field])
            raise XcError(f"{place} has the {field} {cell}, which is not one of the codes {codes}.")
        return meant or cell

    def _faults(self) -> Iterator[str]:
        """Name the slips that would otherwise give wrong labels without a word."""
        in_paths = {name for pattern in self.compiled() for name in pattern.fields}
        given = [name for table in self.tables for name in table.given]
        given += ["emotion"] if self.tier else []
        known = {"file", *in_paths, *self.fields, *given}
        named = [*self.codes, *(name for table in self.tables for name in table.match)]
        named += [name for conditions in self.subsets.values() for name in conditions]
        for section in (self.leave_out, self.fields, self.codes, self.prefer):
            for key in sorted(section.keys() & type(self).model_fields.keys() - {"language"}):
                if key not in in_paths:
                    yield f"'{key}' belongs above the first [section]."
        for name in (name for name in named if name not in known):
            yield f"nothing gives '{name}'. The fields are: {', '.join(sorted(known))}."
        for name in sorted(known - {"file", *_MEANINGFUL}):
            close = difflib.get_close_matches(name.lower(), _MEANINGFUL, 1, 0.8)
            if name[0] != "_" and (meant := SYNONYMS.get(name.lower()) or "".join(close)):
                yield f"it has the field '{name}'. Did you mean '{meant}'?"
        for table in (table for table in self.tables if not table.given):
            yield f"the table {table.name} needs `take` or `sets`."
        if self.scale and self.scale[0] >= self.scale[1]:
            yield "the scale must give its low end first."
        for name in self.prefer.keys() - in_paths:
            yield f"[prefer] names '{name}', which is in no pattern."
        for name, text in self.fields.items():
            if text in in_paths or not set(FIELD.findall(text)) <= in_paths:
                yield f"the field {name} = '{text}' must name fields of the patterns, in braces."
        for name, texts in (item for table in self.tables for item in table.take.items()):
            if not all(map(FIELD.search, texts)):
                yield f"take {name} must name a column in braces, as in '{{COLUMN}}'."
        for name, codes in self.codes.items():
            spans = sorted((float(m[1]), float(m[2])) for m in map(_RANGE.fullmatch, codes) if m)
            if any(a[1] >= b[0] for a, b in itertools.pairwise(spans)):
                yield f"the ranges of {name} overlap."
