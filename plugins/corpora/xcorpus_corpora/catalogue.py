"""`xc corpora`."""

import json
from typing import Any

import xcorpus
from xcorpus import Command, Corpus, hookimpl, options, screen

_FACTS = ("language", "style", "licence", "commercial", "checked", "citation", "obtain")


def list_corpora() -> list[dict[str, Any]]:
    """Describe each corpus that loads by name. `here` says whether it is in the data folder."""
    rows = []
    for entry in (entry for entry in xcorpus.plugins().entries("corpus") if not entry.error):
        try:
            rows += [_facts(entry.component)] if entry.component.language else []
        except xcorpus.XcError as error:  # a faulty description must not hide the others
            screen.say(f"{entry.name} is left out: {error}", "yellow", stderr=True)
    return rows


def _facts(loader: Corpus) -> dict[str, Any]:
    clips = loader.expected_clips.get(None) or sum(loader.expected.get(None, {}).values())
    folder = xcorpus.data_folder() / loader.name
    return {
        "name": loader.name,
        "clips": clips or None,
        "speakers": loader.expected_speakers.get(None),
        **{fact: getattr(loader, fact) for fact in _FACTS},
        "subsets": list(loader.subsets),
        "download": bool(loader.archives),
        "here": folder.is_dir() and any(folder.iterdir()),
    }


def corpora(as_json: options.Json = False) -> None:
    """List the corpora that load by name."""
    rows = list_corpora()
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    columns = ["name", "language", "clips", "speakers", "style", "licence"]
    screen.show_table(
        f"{len(rows)} corpora",
        [*columns, "here"],
        [[*(row[name] for name in columns), _presence(row)] for row in rows],
        f"Here means in {xcorpus.data_folder()}, and `xc download NAME` puts those marked "
        "download there. --json says where to get each.",
    )


def _presence(row: dict[str, Any]) -> str:
    return "yes" if row["here"] else "download" if row["download"] else ""


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(corpora)]
