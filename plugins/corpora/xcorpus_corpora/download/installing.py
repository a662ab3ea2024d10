"""Puts a corpus's archives into its folder, which appears whole and checked, or not at all."""

import contextlib
import hashlib
import shutil
from pathlib import Path

import xcorpus
from xcorpus import Corpus, XcError
from xcorpus_corpora.download.fetching import fetch
from xcorpus_corpora.download.unpacking import BadArchive, unpack
from xcorpus_corpora.inspection.published_counts import published_counts

_LEAST_SHARE = 0.99  # of a published count; a release may lack a few of the files that it lists


def install(loader: Corpus, folder: Path, *, progress: bool) -> str:
    """Fetch and unpack, unless the folder has files. Says what was checked."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with xcorpus.locked(folder.with_name(f".{folder.name}.lease")):
        if folder.exists() and any(folder.iterdir()):
            remedy = "It is left as it is. Move it away to download the corpus again."
            try:
                return f"It was there already. {_counted(loader, folder)}"
            except XcError as error:
                raise XcError(f"{folder} is not all of {loader.name}: {error} {remedy}") from error
        if (aside := _aside(folder)).exists():
            raise XcError(
                f"An earlier download did not pass the checks, and is in {aside}. Use it as "
                f"{loader.name}={aside}, or delete it to download again."
            )
        staging = folder.with_name(f".{folder.name}.partial")
        staging.mkdir(exist_ok=True)
        try:
            checked = _staged(loader, staging, folder, progress)
            with contextlib.suppress(FileNotFoundError):
                folder.rmdir()
            (staging / "content").rename(folder)
            shutil.rmtree(staging)
        finally:
            shutil.rmtree(staging / "content", ignore_errors=True)
            if not any(file.stat().st_size for file in staging.glob("*.download")):
                shutil.rmtree(staging, ignore_errors=True)
    return checked


def _aside(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}-unchecked")


def _staged(loader: Corpus, staging: Path, folder: Path, progress: bool) -> str:
    content = staging / "content"
    shutil.rmtree(content, ignore_errors=True)  # left by a download that was killed
    content.mkdir()
    for archive in loader.archives:
        file = staging / f"{hashlib.sha256(archive.url.encode()).hexdigest()[:16]}.download"
        fetch(archive, file, progress=progress)
        try:
            unpack(file, content)
        except (BadArchive, OSError) as error:
            if isinstance(error, BadArchive):  # after a full disk, the download is still good
                file.unlink()
            raise XcError(f"{archive.url} was not unpacked: {error}.") from error
    try:
        counted = _counted(loader, content)
    except XcError as error:
        content.rename(aside := _aside(folder))
        shutil.rmtree(staging)
        cause = str(error).replace(str(content), str(aside))
        raise XcError(
            f"What came is not all of {loader.name} as it is known here: {cause} It is kept in "
            f"{aside}; see `xc inspect {loader.name}={aside}`."
        ) from error
    if all(archive.md5 for archive in loader.archives):
        return f"It has the published checksum. {counted}"
    return f"Its checksum is not known here, so this is all that was checked. {counted}"


def _counted(loader: Corpus, folder: Path) -> str:
    """Compare a folder with the published counts, and raise `XcError` if it has too little."""
    clips = xcorpus.load_corpora(f"{loader.name}={folder}").utterances
    counts = published_counts(clips, loader, None)
    differing = "; ".join(str(count) for count in counts if count.actual != count.published)
    if any(count.actual < _LEAST_SHARE * count.published for count in counts):
        raise XcError(f"it has {differing}.")
    agreement = ", with the published counts" if counts else ""
    verdict = f": {differing}" if differing else agreement
    return f"It loads as {len(clips):,} clips{verdict}."
