"""Finds the audio that a toolkit's manifest names."""

import os
from pathlib import Path

COMMAND = "its audio is a command's output, and xc runs none; save it as a file, and name that"


def recipe_file(written: str, folder: Path) -> Path:
    """A relative path starts where the recipe ran: at or above the manifest's folder, or here."""
    places = [Path(os.path.normpath(up / written)) for up in (folder, *folder.parents, Path.cwd())]
    return next(filter(os.path.isfile, places), places[0])
