"""`xc teach`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import xcorpus_models
from xcorpus import Command, hookimpl, options, screen

if TYPE_CHECKING:
    import pandas as pd

    from xcorpus_models.teaching.rounds import Round

_MOST_NAMED = 5


def teach(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="starter, or a file from xc train or xc teach.")
    ],
    inputs: Annotated[
        list[str], typer.Argument(metavar="AUDIO|FOLDER|TABLE...", help="Your recordings.")
    ],
    labels: Annotated[
        Path, typer.Option(metavar="FILE.csv", help="Your labels so far. It need not exist yet.")
    ],
    ask: Annotated[
        int | None, typer.Option(metavar="N", help="Append the N rows most worth labelling.")
    ] = None,
    page: Annotated[bool, typer.Option("--page", help="Label in a browser.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Write the taught model.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Draws the checks. Keep it for all rounds.")
    ] = 0,
    timeline: Annotated[
        bool | None, typer.Option("--timeline/--no-timeline", help="As for xc predict.")
    ] = None,
    speakers: Annotated[
        str | None, typer.Option(metavar="auto|N|none", help="As for xc predict.")
    ] = None,
    turns: Annotated[
        Path | None, typer.Option(metavar="FILE|FOLDER", help="As for xc predict.")
    ] = None,
    segmenter: Annotated[
        str | None, typer.Option(metavar="NAME", help="As for xc predict.")
    ] = None,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="As for xc predict.")
    ] = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Teach a model your own recordings with a few labels, and see how far to trust it."""
    done = xcorpus_models.teach(
        model,
        *inputs,
        labels=labels,
        ask=ask,
        page=page,
        out=out,
        seed=seed,
        timeline=timeline,
        speakers=speakers,
        turns=turns,
        segmenter=segmenter,
        max_seconds=max_seconds,
        settings=options.parse_settings(settings),
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    for file, reason in list(done.rejected.items())[:_MOST_NAMED]:
        screen.say(f"Left out: {file} ({reason})", "yellow")
    if len(done.rejected) > _MOST_NAMED:
        screen.say(
            f"And {len(done.rejected) - _MOST_NAMED} more, which xc predict lists.", "yellow"
        )
    if done.model and done.model.card.teaching:
        counts = done.model.card.teaching.labels
        each = ", ".join(f"{name} {count}" for name, count in counts.items())
        screen.say(f"Learnt from {_counted(sum(counts.values()), 'label')}: {each}.")
        _show_trust(done)
    if len(done.asked):
        screen.say(
            f"\nAsked for {_counted(len(done.asked), 'label')} in {labels}. Listen to each row "
            "that has a purpose and no emotion, and write its emotion, or unsure. Then ask again, "
            "or write the model with --out."
        )
    if out:
        screen.say(f"\nSaved {out}. Use it with: xc predict {out} AUDIO --out emotions.csv")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _show_trust(done: "Round") -> None:
    from xcorpus_models.teaching.choosing import CHECK_EVERY, FIRST_CHECK

    def show(title: str, name: str, table: "pd.DataFrame", caption: str) -> None:
        rows = [(row, *(f"{100 * x:.1f}" for x in ends)) for row, *ends in table.itertuples()]
        screen.show_table(title, [name, "%", "95% from", "to"], rows, caption)

    if done.accuracy is None or done.shares is None:
        screen.say(
            f"Accuracy and shares need {_counted(done.checks_needed, 'more check')}. "
            f"After the first {FIRST_CHECK} rows, one in {CHECK_EVERY} is a check, drawn at random."
        )
        return
    caption = "Before is the untaught parent. No check was judged by a model that learnt it."
    show(f"Accuracy on {done.checks} checks", "teaching", done.accuracy, caption)
    caption = "The model's count, corrected by its errors on the checks."
    show("Share of all stretches", "emotion", done.shares, caption)


class Teach(Command):
    """Teach a model with a few labels."""

    name = "teach"

    def function(self) -> Callable[..., None]:
        return teach


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Teach()]
