"""The plugin's entry point."""

from xcorpus import Segmenter, hookimpl


@hookimpl
def xcorpus_segmenters() -> list[Segmenter]:
    return []
