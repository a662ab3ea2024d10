"""`xc download`."""

from pathlib import Path
from typing import Annotated

import typer

from xcorpus import Command, Corpus, XcError, data_folder, hookimpl, plugins, screen


def download_corpus(name: str, *, progress: bool = False) -> Path:
    """Fetch a corpus into the data folder, unless it is there already, and return its folder.

    With `progress`, a bar is shown, and then what was checked.
    """
    from xcorpus_corpora.download.installing import install

    checked = install(_public(name), folder := data_folder() / name, progress=progress)
    if progress:
        screen.say(checked)
    return folder


def download(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="See `xc corpora`.")],
) -> None:
    """Fetch public corpora into $XC_DATA, where a bare NAME finds them."""
    loaders = {name: _public(name) for name in names}  # a mistake must not wait for a download
    for name, loader in loaders.items():
        screen.say(name, "bold")
        screen.say(f"Licence: {loader.licence or 'not known'}")
        screen.say(f"Please cite: {loader.citation or 'what its publisher asks for'}")
        folder = download_corpus(name, progress=True)
        screen.say(f"{name} is in {folder}. Try `xc inspect {name}`.")


def _public(name: str) -> Corpus:
    loader: Corpus = plugins().get("corpus", name)
    if loader.archives:
        return loader
    refusal = f"{name} has no direct public address; `xc corpora` shows which corpora have."
    if where := loader.obtain:
        licence = f" Licence: {loader.licence}." if loader.licence else ""
        refusal += f" Apply to or fetch from {where} and then use {name}=FOLDER.{licence}"
    raise XcError(refusal)


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(download)]
