"""What every corpus loader and label mapping must do. A check's docstring is what users see."""

import tempfile
from collections import Counter
from pathlib import Path

from xcorpus.corpus.labels import LEVELS
from xcorpus.corpus.utterances import load_corpora
from xcorpus.corpus.vocabulary import emotion_name, near_miss
from xcorpus.errors import XcError
from xcorpus.hooks.corpus import Clip, Corpus, LabelMapping


def refuses_another_folder(corpus: Corpus) -> None:
    """It refuses a folder that holds something else."""
    with tempfile.TemporaryDirectory() as other:
        Path(other, "unrelated.wav").touch()
        try:
            clips = [clip for clip in corpus.clips(Path(other), None) if not clip.left_out]
        except XcError:
            return
    if clips:
        raise AssertionError(
            f"It labelled unrelated.wav '{clips[0].label}'. Raise XcError instead."
        )


def lists_each_clip_once(corpus: Corpus, folder: Path) -> None:
    """Its clips are unique, have text as speaker and label, and are the same each time."""
    clips = _used(corpus, folder)
    if not clips:
        raise AssertionError(f"It found no clip in {folder}.")
    if twice := [
        key
        for key, n in Counter((c.file, c.start, c.end, c.channel) for c in clips).items()
        if n > 1
    ]:
        raise AssertionError(f"It lists {twice[0][0]} twice.")
    if odd := [
        c for c in clips if not all(isinstance(x, str | None) for x in (c.speaker, c.label))
    ]:
        raise AssertionError(f"Speaker and label must be text or None, unlike in {odd[0]}.")
    if clips != _used(corpus, folder):
        raise AssertionError("A second call gave other clips or another order. Sort them.")


def lists_existing_files(corpus: Corpus, folder: Path) -> None:
    """Its files exist."""
    if missing := [clip.file for clip in _used(corpus, folder) if not Path(clip.file).is_file()]:
        raise AssertionError(f"{len(missing)} do not, such as {missing[0]}. Give whole paths.")


def has_mapped_labels(corpus: Corpus, folder: Path) -> None:
    """Its labels are mapped to emotions."""
    emotions = load_corpora([f"{corpus.name}={folder}"]).utterances["emotion"].dropna().unique()
    if codes := [emotion for emotion in emotions if len(emotion) < 3 or emotion.isdigit()]:
        raise AssertionError(
            f"'{codes[0]}' looks like a code. Add a LabelMapping named '{corpus.name}'."
        )


def maps_to_the_vocabulary(mapping: LabelMapping) -> None:
    """It spells emotions and levels as the vocabulary does."""
    for emotion in [*mapping.emotions.values(), *mapping.arousal, *mapping.valence]:
        if (meant := near_miss(emotion) or emotion_name(emotion)) != emotion:
            raise AssertionError(f"Write '{meant}' instead of '{emotion}'.")
    for column, levels in LEVELS.items():
        if unknown := set(getattr(mapping, column).values()) - set(levels):
            raise AssertionError(
                f"Its {column} must be {' or '.join(levels)}, not '{min(unknown)}'."
            )


CORPUS = (refuses_another_folder, lists_each_clip_once, lists_existing_files, has_mapped_labels)
MAPPING = (maps_to_the_vocabulary,)


def _used(corpus: Corpus, folder: Path) -> list[Clip]:
    return [clip for clip in corpus.clips(folder.absolute(), None) if not clip.left_out]
