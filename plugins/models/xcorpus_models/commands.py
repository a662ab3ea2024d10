"""`xc train` and `xc predict`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import xcorpus_models
from xcorpus import Command, XcError, hookimpl, options, screen

if TYPE_CHECKING:
    import pandas as pd

    from xcorpus_models.model import Card

_MOST_SHOWN = 20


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
        typer.Argument(metavar="AUDIO|FOLDER|TABLE...", help="A table's speaker column helps."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .csv, .json, .TextGrid, .vtt or .html file."),
    ] = None,
    priors: Annotated[
        str | None,
        typer.Option(
            metavar="everyday|equal|EMOTION=SHARE,...",
            help="How common each emotion is taken to be (default: everyday for starter).",
        ),
    ] = None,
    timeline: Annotated[
        bool | None,
        typer.Option(
            "--timeline/--no-timeline",
            help="A row for each stretch of speech (default: for a file of over 10 s).",
        ),
    ] = None,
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
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Name the emotion of new audio, with a probability for each class."""
    from xcorpus_models.predicting import read_nothing

    table = xcorpus_models.predict(
        model,
        *inputs,
        out=out,
        priors=priors,
        timeline=timeline,
        segmenter=segmenter,
        max_seconds=max_seconds,
        explain=explain,
        target=target,
        settings=options.parse_settings(settings),
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    _show(table, bool(out))
    for file, reason in table.attrs["rejected"].items():
        screen.say(f"No emotion for {file} ({reason})", "yellow")
    if read_nothing(table):
        raise XcError(f"None of the audio could be read{', so nothing is saved' if out else ''}.")
    if out:
        screen.say(f"\nSaved in {out}.")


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
        screen.show_frame(f"{len(shown)} of {len(table)} rows", shown.drop(columns=empty))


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
