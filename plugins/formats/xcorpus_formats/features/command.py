"""`xc extract`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xcorpus import XcError, options, screen


@options.method_flags("keep_pauses", "mapping", "settings")
def extract(
    corpus: options.Corpus,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .parquet, .csv or .arff file.")],
    features: options.Features = None,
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
        corpus,
        features=features[0] if features else DEFAULT_FEATURES,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        **flags,
    )
    screen.show_notes(found.corpora.notes, found.corpora.skipped, most=None)
    clips, width = found.matrix.shape
    screen.say(
        f"Saved {clips} clips × {width} features in {out}. "
        f"Extracted {found.extracted}; any others came from the cache."
    )
