"""`xc cache`."""

from typing import Annotated

import typer

from xcorpus import cache_folder, screen


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete every cached feature.")] = False,
) -> None:
    """Show the size of the feature cache, or clear it."""
    from rich.filesize import decimal

    from xcorpus_formats.features.cache_usage import cache_usage, clear_cache

    usage = cache_usage()
    total = decimal(sum(size for _, size in usage.values()))
    if clear:
        clear_cache()
        screen.say(f"Cleared {total} from {cache_folder()}.")
        return
    rows = [(name, clips, decimal(size)) for name, (clips, size) in usage.items()]
    title = f"{cache_folder()} holds {total}"
    screen.show_table(title, ["features", "clips", "size"], rows, "`xc cache --clear` empties it.")
