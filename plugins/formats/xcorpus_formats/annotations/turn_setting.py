"""`--turns`, which is short for a segmenter and its setting."""

import os
from collections.abc import Mapping
from typing import Any

from xcorpus import XcError


def with_turns(
    turns: str | os.PathLike[str] | None,
    segmenter: str | None,
    settings: Mapping[str, Any] | None,
) -> tuple[str | None, dict[str, Any]]:
    """Give the segmenter and the settings that hold once `turns` has had its say."""
    if turns is None:
        return segmenter, dict(settings or {})
    if segmenter not in (None, "turns"):
        raise XcError("--turns and --segmenter each say how files are cut. Give only one.")
    return "turns", {**(settings or {}), "turns.path": os.fspath(turns)}
