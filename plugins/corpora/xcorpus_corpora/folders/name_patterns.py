"""Patterns such as `{emotion}/{speaker}_*`, which take fields from files' names and paths."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from xcorpus import XcError
from xcorpus_corpora.folders.piecewise import Piecewise
from xcorpus_corpora.mappings.default import is_emotion

_TOKEN = re.compile(r"\{#\}|\{([^\W\d]\w*)(?::([1-9]\d?))?\}|\*+|.", re.DOTALL)
_MEANINGFUL = ("speaker", "emotion", "gender", "group")
SYNONYMS = {"label": "emotion", "class": "emotion", "actor": "speaker", "spk": "speaker"}
_SEPARATOR = re.compile(r"([-_. ]+)")


class Pattern:
    """`{name}` is a field, `{name:2}` one of that length, `*` anything, and `?` one character.

    `{#}` is a number. A field that has `choices`, as regular expressions, is one of those.
    """

    def __init__(self, text: str, choices: Mapping[str, Sequence[str]] | None = None) -> None:
        self.text, self._choices = text, choices or {}
        self._tokens = list(_TOKEN.finditer(text.replace("\\", "/").removeprefix("./")))
        self.fields = [_field(text, token[1]) for token in self._tokens if token[1]]
        shape = "".join(map(self._shape, self._tokens))
        if not (self.fields or choices is not None) or "{" in shape or "}" in shape:
            raise XcError(f"folder.pattern={text} needs fields in braces, as in {{speaker}}_*.")
        if len(set(self.fields)) < len(self.fields):
            raise XcError(f"folder.pattern={text} has a field twice. Write * for one of them.")
        if re.search(r"FF|F\*|\*F", shape):
            raise XcError(
                f"folder.pattern={text} does not show where a field ends. Put in the mark that "
                "follows it, or give its length, as in {speaker:2}."
            )
        self._depth = sum(token[0] == "/" for token in self._tokens) + 1
        self._open_ended = [token[0][0] for token in self._tokens[-2:]] == ["/", "*"]
        self._strict, self._lazy, self._greedy = map(self._compiled, ("strict", "?", ""))

    def match(self, relative: str) -> dict[str, str] | None:
        """Give the fields of a path below the folder, or None if it does not fit."""
        parts = relative.split("/")
        readings = self._readings("/".join(parts[-self._depth :]))
        if self._open_ended and len(parts) > self._depth:  # `*` may stand for further folders
            readings += self._readings("/".join([*parts[: self._depth - 1], parts[-1]]))
        if len(readings) > 1:
            readings = [own for at, own in enumerate(readings) if own not in readings[:at]]
            readings = [own for own in readings if is_emotion(own.get("emotion", ""))] or readings
        if len(readings) > 1:
            one, other = (", ".join(f"{k} {v}" for k, v in own.items()) for own in readings[:2])
            raise XcError(
                f"folder.pattern={self.text} fits {relative} in two ways: {one}; or {other}. "
                "Write a field or * for each folder and each part of the name."
            )
        return readings[0] if readings else None

    def named(self, suffix: str) -> str:
        """Give a regular expression in which each field is a group called NAME + `suffix`."""
        return "".join(self._expressions("strict", suffix))

    def _shape(self, token: re.Match[str]) -> str:
        if token[1] or token[0] == "{#}":
            return "F" if token[1] and not token[2] and token[1] not in self._choices else "x"
        return token[0][0] if token[0][0] in "*{}" else "x"

    def _readings(self, path: str) -> list[dict[str, str]]:
        for name in (path.rpartition(".")[0], path):
            if (spans := self._strict.groups(name)) is not None:
                if name == path and (spans[-1][1] if spans else len(name)) > path.rfind(".") >= 0:
                    break  # a field would take part of the extension
                own = self._fields_at(name, spans)
                if "emotion" not in own or is_emotion(own["emotion"]):
                    return [own]
                return [r for r in self._loosely(name) if is_emotion(r["emotion"])] or [own]
            if loose := self._loosely(name):
                return loose
        return []

    def _loosely(self, name: str) -> list[dict[str, str]]:
        """Let fields hold the marks that part them."""
        found = (expression.groups(name) for expression in (self._lazy, self._greedy))
        return [self._fields_at(name, spans) for spans in found if spans is not None]

    def _fields_at(self, name: str, spans: Sequence[tuple[int, int]]) -> dict[str, str]:
        return {field: name[slice(*span)] for field, span in zip(self.fields, spans, strict=True)}

    def _compiled(self, manner: str) -> Piecewise:
        return Piecewise(self._expressions(manner, ""))

    def _expressions(self, manner: str, suffix: str) -> list[str]:
        pieces = []
        for at, token in enumerate(self._tokens):
            name = f"?P<{_field(self.text, token[1])}{suffix}>" if token[1] else ""
            if token[0] == "{#}":
                pieces.append(r"\d+")
            elif token[1] in self._choices:
                pieces.append(f"({name}{'|'.join(self._choices[token[1]])})")
            elif token[2]:
                pieces.append(f"({name}[^/]{{{token[2]}}})")
            elif token[1] and manner == "strict":
                beside = [t[0] for t in self._tokens[max(0, at - 1) : at + 2] if len(t[0]) == 1]
                marks = "".join(mark for mark in beside if not mark.isalnum() and mark != "?")
                pieces.append(f"({name}[^/{re.escape(marks)}]+?)")
            elif token[1]:
                pieces.append(f"({name}[^/]+{manner})")
            else:
                pieces.append({"*": "[^/]*?", "?": "[^/]"}.get(token[0][0], re.escape(token[0])))
        return pieces


def suggestion(relatives: Sequence[str]) -> str:
    """Make a pattern to start from, with a guess at the emotion's and the speaker's place."""
    split = [_pieces(relative) for relative in relatives[:: len(relatives) // 2000 + 1]]
    shape = Counter(tuple(pieces[1::2]) for pieces in split).most_common(1)[0][0]
    columns = list(zip(*(own[::2] for own in split if tuple(own[1::2]) == shape), strict=True))
    words = ["*"] * len(columns)
    emotions = [2 * sum(map(is_emotion, own)) >= len(own) for own in columns]
    varied = [at for at, own in enumerate(columns) if 1 < len(set(own)) < len(own)]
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
    if name not in _MEANINGFUL and (close := difflib.get_close_matches(name, _MEANINGFUL, 1, 0.75)):
        raise XcError(f"folder.pattern={text} has {{{name}}}. Did you mean {{{close[0]}}}?")
    return name
