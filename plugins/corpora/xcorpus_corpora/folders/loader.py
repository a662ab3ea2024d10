"""A user's own corpus as a folder, whose names or annotation files say what each clip is."""

from dataclasses import dataclass
from pathlib import Path

from xcorpus import Clip, Corpus, hookimpl


@dataclass
class Folder(Corpus):
    """Your own corpus: class folders, a pattern of names, or Praat, ELAN or Audacity labels."""

    name = "folder"
    same_speakers: bool = False
    speakers_of: str = ""
    pattern: str = ""
    """Such as `{emotion}/{speaker}_*`. Several folders may each have theirs, separated by `|`."""
    tier: str | None = None
    """The annotations' tier of labels, or one for each speaker. Empty means to read none."""
    channel: str = ""
    """The channel of every file: left, right or mix."""
    encoding: str | None = None
    """Of annotation files that are not Unicode."""

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        from xcorpus_corpora.folders.clips import FolderReader

        return FolderReader(path, self).clips()

    def why_garbled(self, path: Path) -> str:
        from xcorpus_corpora.folders.clips import FolderReader

        return FolderReader(path, self).why_garbled()

    def why_unlabelled(self, path: Path) -> str:
        if (path / "wav.scp").is_file():
            return f"No clip of {path} has a label. List the labels in a file utt2emotion."
        return (
            f"No clip of {path} has a label. Put {{emotion}} into folder.pattern, or name the "
            "annotations' tier of labels with folder.tier."
        )


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Folder()]
