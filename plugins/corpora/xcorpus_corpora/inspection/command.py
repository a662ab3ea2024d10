"""`xc inspect`."""

from __future__ import annotations

import json
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xcorpus import Command, XcError, hookimpl, options, screen

if TYPE_CHECKING:
    from xcorpus_corpora.inspection.audit import Audit

_MOST_SPEAKERS = 100
_MOST_OF_A_KIND = 10


def inspect(
    corpus: options.Corpus,
    as_json: options.Json = False,
    mapping: options.Mapping = None,
    settings: options.Settings = None,
    model: Annotated[
        bool, typer.Option(help="Train on other speakers, to find labels to listen to again.")
    ] = True,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Audit a corpus: counts against the published ones, and faulty audio."""
    from xcorpus_corpora.inspection.audit import inspect_corpus

    audit = inspect_corpus(
        corpus,
        mapping=mapping,
        settings=options.parse_settings(settings),
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        model=model,
    )
    if as_json:
        print(json.dumps(audit.summary(), indent=2))
    else:
        _show_counts(audit)
        _show_problems(audit)
    if audit.errors:
        raise XcError(audit.errors[0])


def _show_counts(audit: Audit) -> None:
    about = audit.summary()
    screen.say(
        f"{audit.name}: {about['utterances']} utterances ({about['usable']} usable), "
        f"{about['speakers']} speakers",
        "bold",
    )
    if seconds := about["seconds"]:
        rates = ", ".join(f"{count} at {rate} Hz" for rate, count in about["rates"].items())
        screen.say(
            f"{seconds['total'] / 60:.1f} minutes; clips last {seconds['shortest']:.2f} to "
            f"{seconds['longest']:.2f} s, median {seconds['median']:.2f} s; {rates}"
        )
    for key in ("licence", "citation"):
        if about[key]:
            screen.say(f"{key.capitalize()}: {about[key]}")
    if len(labels := audit.by_label()):
        screen.show_frame("Labels", labels.dropna(axis=1, how="all"))
    if len(speakers := audit.by_speaker()):
        more = len(speakers) - _MOST_SPEAKERS
        screen.show_table(
            "Speakers",
            ["speaker", *speakers.columns],
            speakers.head(_MOST_SPEAKERS).itertuples(),
            f"and {more} more; --json lists all" if more > 0 else "",
        )
    if cues := audit.shortcuts:
        screen.show_table(
            "UAR in % from the recording alone, on held-out speakers",
            [name.replace("_", " ") for name in cues],
            [[f"{100 * uar:.1f}" for uar in cues.values()]],
        )
    if len(suspects := audit.doubts):
        caption = "A model of the other speakers contradicts these most firmly. It may be wrong."
        shown = suspects.assign(clip=[PurePath(name).name for name in suspects["clip"]])
        screen.show_frame("Labels to listen to again", shown, caption)
    screen.say()
    screen.show_notes(audit.notes)


def _show_problems(audit: Audit) -> None:
    if audit.problems.empty:
        screen.say("No problems found.", "green")
    for kind, findings in audit.problems.groupby("kind", sort=False):
        screen.say(f"{str(kind).capitalize()} ({len(findings)})", "bold yellow")
        for _, clip, detail in findings.head(_MOST_OF_A_KIND).itertuples(index=False):
            screen.say(f"  {clip}: {detail}" if clip else f"  {detail}")
        if len(findings) > _MOST_OF_A_KIND:
            screen.say(f"  and {len(findings) - _MOST_OF_A_KIND} more; --json lists all", "dim")


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(inspect)]


@hookimpl
def xcorpus_split_columns(utterances: Any, classes: Any, folds: Any) -> dict[str, Any]:
    from xcorpus_corpora.inspection.shortcuts import shortcut_columns

    return shortcut_columns(utterances, classes, folds)


@hookimpl
def xcorpus_score_notes(scores: Any) -> list[str]:
    from xcorpus_corpora.inspection.shortcuts import shortcut_notes

    return list(shortcut_notes(scores))
