"""`xc cache`: measures and clears a cache that has a folder for each extractor and version."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from xcorpus import cache_folder, screen, unpacked_folder

_SHELF = re.compile(r"([\w.-]*)-[0-9a-f]{16}")


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete every cached feature.")] = False,
) -> None:
    """Show the size of the feature cache, or clear it."""
    from rich.filesize import decimal

    usage = cache_usage()
    total = decimal(sum(size for _, size in usage.values()))
    if clear:
        clear_cache()
        screen.say(f"Cleared {total} from {cache_folder()}.")
        return
    rows = [(name, clips, decimal(size)) for name, (clips, size) in usage.items()]
    title = f"{cache_folder()} holds {total}"
    screen.show_table(title, ["features", "clips", "size"], rows, "`xc cache --clear` empties it.")


def cache_usage() -> dict[str, tuple[int, int]]:
    """Give the number of clips and of bytes that the cache holds for each feature set."""
    usage: dict[str, tuple[int, int]] = {}
    for name, shelf in _shelves():
        sizes = [entry.stat().st_size for entry in shelf.glob("*/*") if not entry.suffix]
        clips, size = usage.get(name, (0, 0))
        usage[name] = clips + len(sizes), size + sum(sizes)
    return usage


def clear_cache() -> None:
    """Delete every entry, unpacked audio and what is remembered of files, and nothing else."""
    for _, shelf in _shelves():
        shutil.rmtree(shelf)
    shutil.rmtree(unpacked_folder(), ignore_errors=True)
    shutil.rmtree(cache_folder() / "remembered", ignore_errors=True)


def _shelves() -> Iterator[tuple[str, Path]]:
    for folder in sorted((cache_folder() / "features").glob("*/")):
        if match := _SHELF.fullmatch(folder.name):
            yield match[1], folder
