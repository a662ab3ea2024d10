"""What a run with files in `--features` must satisfy, and what its users should know."""

import pandas as pd

from xcorpus import Components, Experiment, FeatureSet, XcError
from xcorpus_formats.features.outside.naming import FeatureFiles


def check_plan(experiment: Experiment, clips: pd.DataFrame, components: Components) -> list[str]:
    """Before extraction, refuse what cannot work. After it, give the notes."""
    files: FeatureFiles = components.get("format", FeatureFiles.name)
    parts = dict.fromkeys(p for name in experiment.features for p in FeatureSet.parse(name)[0])
    extractors = [files.extractor(part) for part in parts if files.names_a_file(part)]
    left_out = {name for file in files.paths for name in files.extractor(file).vectors.left_out}
    for name in set(files.without) - left_out:
        raise XcError(f"feature-files.without: no file in --features has a column '{name}'.")
    if experiment.keep_pauses and len(extractors) == len(parts):
        raise XcError("--keep-pauses has no effect on features that were made elsewhere.")
    notes: list[str] = []
    for extractor in extractors:
        if experiment.degrade or experiment.augment:
            extractor.refuse_audio()
        if "recording" in clips:
            notes += extractor.notes(clips)
        else:
            extractor.check_before_extraction(clips)
    return notes
