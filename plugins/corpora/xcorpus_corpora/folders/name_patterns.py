"""Patterns such as `{emotion}/{speaker}_*`, which take fields from files' names and paths."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xcorpus import Clip, XcError
from xcorpus_corpora.folders.piecewise import Piecewise, Span
from xcorpus_corpora.mappings.default import is_emotion

_TOKEN = re.compile(r"\{#\}|\{([^\W\d]\w*)(?::([1-9]\d?))?\}|\*+|.", re.DOTALL)
OF_A_CLIP = ("speaker", "emotion", "gender", "group")
SYNONYMS = {"label": "emotion", "class": "emotion", "actor": "speaker", "spk": "speaker"}
_SEPARATOR = re.compile(r"([-_. ]+)")


class Ending(NamedTuple):
    """The part of a path that a pattern covers, and where its fields lie in it."""

    text: str
    spans: dict[str, Span]

    def fields(self) -> dict[str, str]:
        """Give the fields that are not empty."""
        return {name: self.text[a:b] for name, (a, b) in self.spans.items() if a < b}


class Pattern:
    """`{name}` is a field, `{name:2}` one of that length, `*` anything, and `?` one character.

    `{#}` is a number. A field that has `choices`, as regular expressions, is one of those.
    """

    def __init__(self, text: str, choices: Mapping[str, Sequence[str]] | None = None) -> None:
        self.text, self._choices = text, choices or {}
        self._tokens = list(_TOKEN.finditer(text.replace("\\", "/").removeprefix("./")))
        self.fields = {_field(text, t[1]): at for at, t in enumerate(self._tokens) if t[1]}
        shape = "".join(map(self._shape, self._tokens))
        if not (self.fields or choices is not None) or "{" in shape or "}" in shape:
            raise XcError(f"folder.pattern={text} needs fields in braces, as in {{speaker}}_*.")
        if len(self.fields) < sum(bool(token[1]) for token in self._tokens):
            raise XcError(f"folder.pattern={text} has a field twice. Write * for one of them.")
        if re.search(r"FF|F\*|\*F", shape):
            raise XcError(
                f"folder.pattern={text} does not show where a field ends. Put in the mark that "
                "follows it, or give its length, as in {speaker:2}."
            )
        self.depth = sum(token[0] == "/" for token in self._tokens) + 1
        self._open_ended = [token[0][0] for token in self._tokens[-2:]] == ["/", "*"]
        self._strict, self._lazy, self._greedy = (
            Piecewise([self._piece(at, manner) for at in range(len(self._tokens))])
            for manner in ("strict", "?", "")
        )

    def match(self, relative: str) -> dict[str, str] | None:
        """Give the fields of a path below the folder, or None if it does not fit."""
        parts = relative.split("/")
        readings = self._readings("/".join(parts[-self.depth :]))
        if self._open_ended and len(parts) > self.depth:  # `*` may stand for further folders
            readings += self._readings("/".join([*parts[: self.depth - 1], parts[-1]]))
        if len(readings) > 1:
            readings = [r for at, r in enumerate(readings) if r not in readings[:at]]
            readings = [r for r in readings if is_emotion(r.get("emotion", ""))] or readings
        if len(readings) > 1:
            one, other = (", ".join(f"{k} {v}" for k, v in r.items()) for r in readings[:2])
            raise XcError(
                f"folder.pattern={self.text} fits {relative} in two ways: {one}; or {other}. "
                "Write a field or * for each folder and each part of the name."
            )
        return readings[0] if readings else None

    def ending(self, path: str) -> Ending | None:
        """Read the end of a path that has no extension. No field holds the marks beside it."""
        text = "/".join(path.split("/")[-self.depth :])
        return self._read(self._strict, text)

    def _shape(self, token: re.Match[str]) -> str:
        if token[1] or token[0] == "{#}":
            return "F" if token[1] and not token[2] and token[1] not in self._choices else "x"
        return token[0][0] if token[0][0] in "*{}" else "x"

    def _readings(self, path: str) -> list[dict[str, str]]:
        for name in (path.rpartition(".")[0], path):
            if strict := self._read(self._strict, name):
                if name == path and max(strict.spans.values())[1] > path.rfind(".") >= 0:
                    break  # a field would take part of the extension
                fields = strict.fields()
                if "emotion" not in fields or is_emotion(fields["emotion"]):
                    return [fields]
                return [r for r in self._loosely(name) if is_emotion(r["emotion"])] or [fields]
            if loose := self._loosely(name):
                return loose
        return []

    def _loosely(self, name: str) -> list[dict[str, str]]:
        """Let fields hold the marks that part them."""
        endings = (self._read(matcher, name) for matcher in (self._lazy, self._greedy))
        return [ending.fields() for ending in endings if ending]

    def _read(self, matcher: Piecewise, text: str) -> Ending | None:
        if (spans := matcher.spans(text)) is None:
            return None
        return Ending(text, {field: spans[at] for field, at in self.fields.items()})

    def _piece(self, at: int, manner: str) -> Sequence[str]:
        token = self._tokens[at]
        if token[0] == "{#}":
            return [r"\d+"]
        if not token[1]:
            return [{"*": "[^/]*?", "?": "[^/]"}.get(token[0][0], re.escape(token[0]))]
        if token[1] in self._choices:
            return self._choices[token[1]]
        if token[2]:
            return [f"[^/]{{{token[2]}}}"]
        if manner != "strict":
            return [f"[^/]+{manner}"]
        beside = [t[0] for t in self._tokens[max(0, at - 1) : at + 2] if len(t[0]) == 1]
        marks = "".join(mark for mark in beside if not mark.isalnum() and mark != "?")
        return [f"[^/{re.escape(marks)}]+?"]


def with_fields(clip: Clip, fields: Mapping[str, str]) -> Clip:
    """Fill in what a clip lacks. Fields that are not `OF_A_CLIP` become further columns."""
    further = {name: value for name, value in fields.items() if name not in OF_A_CLIP}
    return clip._replace(
        speaker=clip.speaker or fields.get("speaker"),
        label=clip.label or fields.get("emotion"),
        gender=clip.gender or fields.get("gender", "").lower() or None,
        group=clip.group or fields.get("group"),
        columns={**further, **(clip.columns or {})},
    )


def suggestion(relatives: Sequence[str]) -> str:
    """Make a pattern to start from, with a guess at the emotion's and the speaker's place."""
    split = [_pieces(relative) for relative in relatives[:: len(relatives) // 2000 + 1]]
    shape = Counter(tuple(pieces[1::2]) for pieces in split).most_common(1)[0][0]
    columns = list(zip(*(row[::2] for row in split if tuple(row[1::2]) == shape), strict=True))
    words = ["*"] * len(columns)
    emotions = [2 * sum(map(is_emotion, column)) >= len(column) for column in columns]
    varied = [at for at, column in enumerate(columns) if 1 < len(set(column)) < len(column)]
    varied = [at for at in varied if not emotions[at]]
    if any(emotions):
        words[emotions.index(True)] = "{emotion}"
    for at, name in zip(varied, ["{speaker}", "{emotion}"][: 2 - any(emotions)], strict=False):
        words[at] = name
    if "{speaker}" not in words and words[-1] == "*":
        words[-1] = "{speaker:2}*" if min(map(len, columns[-1])) > 2 else "*"
    text = "".join(word + mark for word, mark in zip(words, [*shape, ""], strict=True))
    return re.sub(r"^(?:\*/)+(?!.*/\*$)|(?<=\*)(?:[-_. ]+\*)+$", "", text)


def _pieces(relative: str) -> list[str]:
    """Split a path into words, with the marks between them at the odd places."""
    *folders, name = relative.split("/")
    return [p for folder in folders for p in (folder, "/")] + _SEPARATOR.split(
        name.rpartition(".")[0]
    )


def _field(text: str, name: str) -> str:
    name = SYNONYMS.get(name.lower(), name.lower())
    if name not in OF_A_CLIP and (close := difflib.get_close_matches(name, OF_A_CLIP, 1, 0.75)):
        raise XcError(f"folder.pattern={text} has {{{name}}}. Did you mean {{{close[0]}}}?")
    return name
