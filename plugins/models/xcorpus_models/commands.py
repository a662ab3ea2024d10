"""`xc train` and `xc predict`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import xcorpus_models
from xcorpus import Command, XcError, hookimpl, options, screen
from xcorpus_formats.features.command import Speakers, Timeline, Turns

if TYPE_CHECKING:
    import pandas as pd

    from xcorpus_models.model import Card

_MOST_SHOWN = 20
_MOST_OWN, _WIDEST = 2, 30  # further columns on the screen, and their characters


@options.method_flags()
def train(
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    corpora: options.Corpora = None,
    augment: options.Augment = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **flags: Any,
) -> None:
    """Train a model on corpora, for xc predict."""
    flags["augment"] = augment
    card = xcorpus_models.train(
        *corpora or (), out=out, jobs=jobs, scheduler=scheduler, progress=True, **flags
    ).card
    if card.scale:
        ccc = [
            (s.held_out, *(x and f"{x:.3f}" for x in (s.uar, s.uar_low, s.uar_high)))
            for s in card.scores
        ]
        held = "corpora" if card.scores[0].cross_corpus else "speakers"
        screen.show_table(f"CCC on held-out {held}", ["rating", "CCC", "95% from", "to"], ccc)
    else:
        _show_scores(card)
    for warning in card.warnings():
        screen.say(f"\n{warning}", "yellow")
    advice = "" if card.at_chance() else f" Use it with: xc predict {out} AUDIO --out emotions.csv"
    screen.say(f"\nSaved {out}.{advice}")


def _show_scores(card: "Card") -> None:
    rows = [
        (
            s.held_out,
            s.head,
            *(x if x is None else f"{100 * x:.1f}" for x in (s.uar, s.uar_low, s.uar_high)),
        )
        for s in card.scores
    ]
    caption = f"Classes: {', '.join(card.classes)}. Chance: {100 / len(card.classes):.1f}."
    if not card.scores[0].cross_corpus:
        caption += " No corpus could be held out, so expect lower scores on another."
    screen.show_table(
        "UAR in % on held-out clips", ["held out", "clips", "UAR", "95% from", "to"], rows, caption
    )


def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="starter, or a file from xc train.")
    ],
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="AUDIO|FOLDER|TABLE...",
            help="A table's speaker column helps. - is raw audio on standard input.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .csv, .json, .TextGrid, .vtt or .html file."),
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Save a row for each recording and speaker."),
    ] = None,
    priors: Annotated[
        str | None,
        typer.Option(
            metavar="everyday|equal|EMOTION=SHARE,...",
            help="How common each emotion is taken to be (default: everyday for starter).",
        ),
    ] = None,
    timeline: Timeline = None,
    speakers: Speakers = None,
    turns: Turns = None,
    segmenter: Annotated[
        str | None, typer.Option(metavar="NAME", help="Cut every file with this plugin.")
    ] = None,
    max_seconds: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Skip any recording or row that is longer."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Describe pitch, energy and timing.")
    ] = False,
    target: Annotated[
        str | None,
        typer.Option(metavar="EMOTION", help="What --explain aims at (default: the prediction)."),
    ] = None,
    rate: Annotated[
        int | None,
        typer.Option(metavar="HERTZ", help="Of the 16-bit mono samples that - reads."),
    ] = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Name the emotion of new audio, with a probability for each class."""
    choices: dict[str, Any] = {
        "out": out,
        "summary": summary,
        "timeline": timeline,
        "speakers": speakers,
        "turns": turns,
        "segmenter": segmenter,
        "max_seconds": max_seconds,
        "explain": explain or None,
        "target": target,
        "jobs": jobs,
        "scheduler": scheduler,
    }
    given = {name: value for name, value in choices.items() if value is not None}
    common: dict[str, Any] = {"priors": priors, "settings": options.parse_settings(settings)}
    if "-" in inputs:
        given.pop("jobs", None)  # a stream takes one process, which is within any limit
        if others := [f"--{name.replace('_', '-')}" for name in given] + [
            each for each in inputs if each != "-"
        ]:
            raise XcError(f"With - the answers are printed as they come. Leave out {others[0]}.")
        if sys.stdin is None:
            raise XcError("Standard input is closed. Pipe raw audio in, or name a file, not -.")
        from xcorpus_models.live import print_answers

        print_answers(model, sys.stdin.buffer, rate=rate, **common)
        return
    if rate is not None:
        raise XcError(
            "--rate is for raw audio on standard input, as in: xc predict MODEL - --rate N"
        )
    from xcorpus_models.predicting import read_nothing

    table = xcorpus_models.predict(model, *inputs, progress=True, **common, **given)
    saved = " and ".join(str(file) for file in (out, summary) if file)
    _show(table, bool(saved))
    for file, reason in table.attrs["rejected"].items():
        screen.say(f"No emotion for {file} ({reason})", "yellow")
    if read_nothing(table):
        raise XcError(f"None of the audio could be read{', so nothing is saved' if saved else ''}.")
    if saved:
        screen.say(f"\nSaved in {saved}.")


def _show(table: "pd.DataFrame", saved: bool) -> None:
    shown = table.head(_MOST_SHOWN) if saved else table
    shown = shown.assign(file=[Path(file).name for file in shown["file"]])
    if "towards_target" in table:
        for row in shown.dropna(subset="emotion").to_dict("records"):
            at = f" at {row['start']:.1f} s" if row["start"] >= 0 else ""
            screen.say(f"\n{row['file']}{at}: {row['emotion']} ({row[row['emotion']]:.2f})", "bold")
            screen.say(f"  against the speaker's other clips: {row['versus_speaker']}")
            screen.say(f"  towards {row['target']}: {row['towards_target']}")
    else:
        empty = [
            name
            for name in ("start", "end", "speaker", "channel")
            if table[name].isna().to_numpy().all()
        ]
        shown = shown.iloc[:, : list(shown).index("channel") + 1].join(_own(shown))
        screen.show_frame(f"{len(shown)} of {len(table)} rows", shown.drop(columns=empty))


def _own(table: "pd.DataFrame") -> "pd.DataFrame":
    """Give as much of the input's own columns as a screen has room for."""
    own = table.iloc[:, list(table).index("channel") + 1 :].iloc[:, :_MOST_OWN]
    return own.map(
        lambda cell: f"{cell[:_WIDEST]}…" if isinstance(cell, str) and cell[_WIDEST:] else cell
    )


class Train(Command):
    """Train a model."""

    name = "train"

    def function(self) -> Callable[..., None]:
        return train


class Predict(Command):
    """Apply a model to new audio."""

    name = "predict"

    def function(self) -> Callable[..., None]:
        return predict


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Train(), Predict()]
