"""What users should know about a result."""

from typing import Self


class Note(str):
    """A sentence for users, with a `kind` by which programs know it. Plain text has no kind.

    The bundled kinds are `shortcut`, `synthetic` and `levels`.
    """

    kind: str

    def __new__(cls, text: str, kind: str = "") -> Self:
        note = super().__new__(cls, text)
        note.kind = kind or getattr(text, "kind", "")
        return note
