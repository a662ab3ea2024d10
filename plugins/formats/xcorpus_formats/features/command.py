"""`xc extract`, and the flags for cutting recordings that `xc predict` shares with it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xcorpus import XcError, options, screen

Timeline = Annotated[
    bool | None,
    typer.Option(
        "--timeline/--no-timeline",
        help="A row for each stretch of speech (default: for a file of over 10 s).",
    ),
]
Speakers = Annotated[
    str | None,
    typer.Option(metavar="auto|N|none", help="Tell apart the voices that share a channel."),
]
Turns = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE|FOLDER",
        help="Who speaks when: RTTM, STM, SRT, WebVTT, Whisper's JSON or TSV, TextGrid, ELAN.",
    ),
]


@options.method_flags("keep_pauses", "mapping", "settings")
def extract(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS|AUDIO...", help="A corpus, or recordings or their folder."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .parquet, .csv or .arff file.")],
    features: options.Features = None,
    all_columns: Annotated[
        bool,
        typer.Option("--all-columns", help="Add start, end, channel and the table's own columns."),
    ] = False,
    timeline: Timeline = None,
    speakers: Speakers = None,
    turns: Turns = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **flags: Any,
) -> None:
    """Save a corpus's features: file, speaker, emotion, then a column per feature."""
    from xcorpus import DEFAULT_FEATURES
    from xcorpus_formats.features import exporting

    if features and len(features) > 1:
        raise XcError(
            f"One file holds one feature set. To join them: --features {'+'.join(features)}"
        )
    found = exporting.extract(
        *inputs,
        features=features[0] if features else DEFAULT_FEATURES,
        out=out,
        all_columns=all_columns,
        timeline=timeline,
        speakers=speakers,
        turns=turns,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        **flags,
    )
    skipped = found.corpora.skipped
    has_labels = skipped["emotion"].notna().any()
    screen.show_notes(found.corpora.notes, skipped if has_labels else None, most=None)
    if len(skipped) and not has_labels:  # there are no classes to count them by
        screen.say(
            f"Skipped {len(skipped)} of the recordings or clips, which get no row:", "yellow"
        )
        for file, reason, detail in skipped[["file", "reason", "detail"]].itertuples(index=False):
            screen.say(f"  {file}: {reason}" + (f" ({detail})" if detail else ""), "dim")
    clips, width = found.matrix.shape
    saved = "1 clip" if clips == 1 else f"{clips} clips"
    screen.say(
        f"Saved {saved} × {width} features in {out}. "
        f"Extracted {found.extracted}; any others came from the cache."
    )
