"""`xc demo`."""

from pathlib import Path

import xcorpus
from xcorpus import Command, hookimpl, options, screen

SYNTHETIC = (
    "This speech is synthetic, made with the WORLD vocoder. The scores show how xcorpus works, "
    "and say nothing about real speech."
)


def demo(out: options.OutFolder = Path("xc-demo"), jobs: options.Jobs = None) -> None:
    """Try the whole job on synthetic speech, with no data and no network."""
    from xcorpus_demo.corpora import synthesize

    workers = xcorpus.Workers(jobs, progress=True)
    xcorpus.check_run_folder(out)
    screen.say("Making three synthetic corpora: a studio, a telephone line and an echoing room.")
    tables = synthesize(out / "corpora", workers)
    screen.say("The first run also compiles the feature code, which takes a moment.", "dim")
    results = xcorpus.run(*tables, jobs=jobs, progress=True).noting(
        xcorpus.Note(SYNTHETIC, "synthetic")
    )
    results.save(out)
    xcorpus.show_results(results, out)
    screen.say("\nThat speech was synthetic. For real speech:", "bold")
    screen.say("  xc download emodb ravdess")
    screen.say("  xc run emodb ravdess --out runs/first")


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(demo)]
