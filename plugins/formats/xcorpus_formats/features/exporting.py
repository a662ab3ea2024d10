"""One corpus's features, for use outside xcorpus."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xcorpus import (
    Components,
    Features,
    Workers,
    extract_features,
    feature_set,
    load_corpora,
    typed,
)
from xcorpus.corpus.labels import MappingArgument
from xcorpus.corpus.sources import CorpusArgument
from xcorpus.features.sets import DEFAULT_FEATURES
from xcorpus_formats.features.writers import check_feature_file, save_features


@typed
def extract(
    *corpora: CorpusArgument,
    features: str = DEFAULT_FEATURES,
    keep_pauses: bool = False,
    out: str | os.PathLike[str] | None = None,
    mapping: MappingArgument = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Features:
    """Do what `xc extract` does. The result's `frame()` is the table that `out` would hold."""
    if out is not None:
        check_feature_file(Path(out))
    components = Components(settings)
    chosen = feature_set(features, components, keep_pauses=keep_pauses)
    loaded = load_corpora(corpora, mapping, components, labels="optional")
    components.check_all_used()
    found = extract_features(loaded, chosen, Workers(jobs, scheduler, progress))
    if out is not None:
        save_features(found, Path(out))
    return found
