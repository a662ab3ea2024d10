"""`xc corpora`."""

import json
from collections.abc import Callable
from typing import Any

import xcorpus
from xcorpus import Command, hookimpl, options, screen
from xcorpus_corpora.download import ARCHIVES

_FACTS = ("language", "style", "licence", "commercial", "checked", "citation")


def list_corpora() -> list[dict[str, Any]]:
    """Describe each corpus that loads by name. `here` says whether it is in the data folder."""
    rows = []
    for entry in xcorpus.plugins().entries():
        if entry.kind == "corpus" and not entry.error and (loader := entry.component).language:
            clips = loader.expected_clips.get(None) or sum(loader.expected.get(None, {}).values())
            obtain = loader.obtain or f"xc download {entry.name}" * (entry.name in ARCHIVES)
            rows.append(
                {
                    "name": entry.name,
                    "clips": clips or None,
                    "speakers": loader.expected_speakers.get(None),
                }
                | {fact: getattr(loader, fact) for fact in _FACTS}
                | {"obtain": obtain, "here": (xcorpus.data_folder() / entry.name).is_dir()}
            )
    return sorted(rows, key=lambda row: row["name"])


def _corpora(as_json: options.Json = False) -> None:
    """List the corpora that load by name."""
    rows = list_corpora()
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    columns = ["name", "language", "clips", "speakers", "style", "licence"]
    screen.show_table(
        f"{len(rows)} corpora",
        [*columns, "here"],
        [[*(row[name] for name in columns), "yes" * row["here"]] for row in rows],
        f"Here means in {xcorpus.data_folder()}. --json says where to get each.",
    )


class Corpora(Command):
    """List the corpora that load by name."""

    name = "corpora"

    def function(self) -> Callable[..., None]:
        return _corpora


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Corpora()]
