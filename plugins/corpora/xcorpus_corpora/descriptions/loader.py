"""Corpora that a TOML file describes. The file is read only when it is needed."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xcorpus import Archive, Clip, Corpus, hookimpl

if TYPE_CHECKING:
    import pandas as pd

    from xcorpus_corpora.descriptions.schema import Description


class Described(Corpus):
    """Your own corpus, as a .toml file in its folder describes it."""

    name = "described"

    def for_path(self, path: Path) -> _DescribedCorpus:
        return _DescribedCorpus(path, same_speakers=False)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        return self.for_path(path).clips(path, subset)


def _fact(name: str) -> Any:
    return property(lambda self: getattr(self._description, name))


def _derived(function: Any) -> Any:
    return property(lambda self: function(self._description))


def _of_the_whole(figure: Any) -> dict[None, Any]:
    return {None: figure} if figure else {}


class _DescribedCorpus(Corpus):
    licence, citation, obtain = _fact("licence"), _fact("citation"), _fact("obtain")
    language, style = _fact("language"), _fact("style")
    commercial, checked = _fact("commercial"), _fact("checked")
    subsets = _derived(lambda about: tuple(about.subsets))
    archives = _derived(lambda about: [Archive(**dict(each)) for each in about.downloads])
    expected = _derived(lambda about: _of_the_whole(about.expected.by_emotion))
    expected_clips = _derived(lambda about: _of_the_whole(about.expected.clips))
    expected_speakers = _derived(lambda about: _of_the_whole(about.expected.speakers))
    expected_rates = _derived(lambda about: tuple(filter(None, [about.expected.rate])))

    def __init__(self, file: Path, *, same_speakers: bool = True) -> None:
        self.name, self._file, self.same_speakers = file.stem, file, same_speakers

    @functools.cached_property
    def _description(self) -> Description:
        from xcorpus_corpora.descriptions.schema import Description

        return Description.read(self._file)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        from xcorpus_corpora.descriptions.clips import described_clips

        is_users = path == self._file  # a plugin's description is given the corpus's folder
        folder = path.parent / self._description.folder if is_users else path
        return described_clips(self._description, folder, self.name, subset, strict=is_users)

    def rating_scale(self, path: Path) -> tuple[float, float] | None:
        return self._description.scale

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        yield from filter(None, [self._description.note])


def described_corpora(folder: Path) -> list[Corpus]:
    """Give a loader for each `NAME.toml` in a folder, for a plugin's `xcorpus_corpora`."""
    loaders: list[Corpus] = []
    for file in sorted(Path(folder).glob("*.toml")):
        loaders.append(_DescribedCorpus(file))
        first = file.read_text(encoding="utf-8-sig", errors="replace").partition("\n")[0]
        loaders[-1].__doc__ = first.lstrip("# ") if first.startswith("#") else ""
    return loaders


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Described()]
