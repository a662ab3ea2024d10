"""`xc export`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from xcorpus import Command, hookimpl, options, screen


def export(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="starter, or a file from xc train or xc teach.")
    ],
    out: Annotated[Path, typer.Option(metavar="M.onnx", help="The file to write.")],
    settings: options.Settings = None,
) -> None:
    """Write a model as one ONNX file, from a waveform to probabilities."""
    from xcorpus_models.exporting import export as exporting
    from xcorpus_models.model_file import load_model

    loaded = load_model(model)
    exporting.export(loaded, out, settings=options.parse_settings(settings), progress=True)
    for warning in loaded.card.warnings():
        screen.say(warning, "yellow")
    screen.say(
        f"Saved {out} ({out.stat().st_size / 1e6:.0f} MB). It takes one clip as `audio`, in 16 kHz "
        f"float32 and cut to its speech, and answers for {', '.join(loaded.card.classes)}. "
        "Where its output `answered` is 0, there is no answer."
    )


class Export(Command):
    """Write a model as ONNX."""

    name = "export"

    def function(self) -> Callable[..., None]:
        return export


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Export()]
