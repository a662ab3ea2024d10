"""How a command that made a run ends."""

from pathlib import Path

from xcorpus import Results, blaming, plugins, screen


def show_results(results: Results, out: Path | None = None) -> None:
    """End a command: print the notes, what each reporter shows, and where the run was saved."""
    screen.show_notes(results.record.notes, results.skipped)
    if results.extracted is not None:
        screen.say(
            f"Extracted {results.extracted} feature vectors; any others came from the cache."
        )
    for name in plugins().names("reporter"):
        with blaming("reporter", name):
            plugins().get("reporter", name).show(results)
    if out is not None:
        report = out / "report.html"
        screen.say(f"\nSaved in {out}." + (f" Open {report}" if report.exists() else ""))
