"""What in a usable recording will colour its features."""

from typing import Literal, NamedTuple


class Flaw(NamedTuple):
    """A flaw's kind, its particulars for one clip, and the words after "clips that" for many."""

    kind: Literal["clipped", "narrow band", "damaged", "channels differ", "tracks unread"]
    detail: str
    summary: str
