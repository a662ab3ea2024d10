"""`xc download`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from xcorpus import Command, XcError, data_folder, hookimpl, plugins, screen


class Archive(NamedTuple):
    """A publisher's zip file, with its size in bytes."""

    url: str
    size: int
    md5: str


ARCHIVES = {
    "emodb": Archive(
        "https://zenodo.org/records/7447302/files/emodb.zip",
        39_981_818,
        "9d21362dbc5676ef3ab4745d83ced0db",
    ),
    "ravdess": Archive(
        "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip",
        208_468_073,
        "bc696df654c87fed845eb13823edef8a",
    ),
}


class Download(Command):
    """Fetch openly licensed corpora into $XC_DATA."""

    name = "download"

    def function(self) -> Callable[..., None]:
        return _download


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Download()]


def download_corpus(name: str, *, progress: bool = False) -> Path:
    """Fetch a corpus into the data folder, unless it is there already, and return its folder."""
    from xcorpus_corpora.archives import install

    archive, loader, folder = _archive(name), plugins().get("corpus", name), data_folder() / name
    install(archive, folder, progress=progress)
    try:
        count = sum(not clip.left_out for clip in loader.clips(folder, None))
    except XcError:
        count = 0
    if count < (published := sum(loader.expected[None].values())):
        raise XcError(
            f"{folder} holds {count} of the {published} clips of {name}, and is left as it is. "
            "Move it away to download the corpus again."
        )
    return folder


def _download(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help=" or ".join(ARCHIVES))],
) -> None:
    """Fetch openly licensed corpora into $XC_DATA, where a bare NAME finds them."""
    for name in names:  # so that a mistake in the last name does not wait for the first download
        _archive(name)
    for name in dict.fromkeys(names):
        loader = plugins().get("corpus", name)
        screen.say(name, "bold")
        screen.say(f"Licence: {loader.licence}")
        screen.say(f"Please cite: {loader.citation}")
        folder = download_corpus(name, progress=True)
        screen.say(f"{name} is in {folder}. Try `xc inspect {name}`.")


def _archive(name: str) -> Archive:
    if name in ARCHIVES:
        return ARCHIVES[name]
    loader = plugins().get("corpus", name)
    refusal = f"xc downloads only {' and '.join(ARCHIVES)}."
    if where := loader.obtain:
        licence = f" Licence: {loader.licence}." if loader.licence else ""
        refusal += (
            f" For {name}, apply to or fetch from {where} and then use {name}=FOLDER.{licence}"
        )
    raise XcError(refusal)
