"""What `--turns` asks of a listener."""

import contextlib
from collections.abc import Iterator
from typing import Any

from xcorpus import Components, FeatureSet, Workers, XcError
from xcorpus_recordings.listening import Listener


@contextlib.contextmanager
def listening(
    features: FeatureSet, components: Components, workers: Workers, **choices: Any
) -> Iterator[Listener]:
    """Make a listener with further `choices`, and afterwards refuse turns that had no effect."""
    source = None
    if choices.get("segmenter") == "turns":
        if choices.get("timeline") is False:
            raise XcError("--turns cuts files, and --no-timeline forbids that. Give only one.")
        if not (turns := components.get("segmenter", "turns")).path:
            raise XcError("Name a file or folder of turns with --turns.")
        source = turns.source
    yield Listener(features, components, workers, **choices)
    if source:
        source.check_used()
