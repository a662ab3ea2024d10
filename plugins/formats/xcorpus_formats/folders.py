"""Finds audio in a folder."""

import os
from pathlib import Path

from xcorpus import XcError, typed

AUDIO_EXTENSIONS = tuple(
    """
    .wav .wave .flac .sph .nist .aiff .aif .aifc .au .snd .caf .w64 .rf64 .wv .bwf .ape .tta .tak
    .shn .alac .mlp .thd .voc .ircam .sf .paf .pvf .avr .sox .nsp .dsf
    .ogg .oga .opus .m4a .aac .mp3 .mp2 .wma .amr .mka .m4b .m4r .f4a .adts .weba .spx .mp1 .mpa
    .mpga .ac3 .eac3 .ec3 .dts .mpc .oma .ra .awb .3ga .gsm .g722 .qcp .dss
    .avi .mp4 .mov .mkv .webm .flv .wmv .mpg .3gp .m4v .qt .f4v .ogv .ogx .asf .mpeg .vob .ts .mts
    .m2ts .mxf .dv .nut .rm .rmvb .3g2 .3gpp
    """.split()
)
"""What a folder scan takes for audio: lossless formats first, then lossy ones, then video."""


@typed
def files_below(folder: str | os.PathLike[str]) -> list[Path]:
    """List files at any depth, sorted, through links, without hidden ones and macOS's extras."""
    if not Path(folder).is_dir():
        raise XcError(f"{folder} is not a folder.")

    def refuse(error: OSError) -> None:
        raise XcError(f"Cannot list {error.filename}: {error.strerror}.")

    found, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "__MACOSX")
        here = Path(parent)
        found += [here / name for name in sorted(names) if not name.startswith(".")]
    return found


def audio_files(folder: str | os.PathLike[str]) -> list[Path]:
    """List the audio and video files below a folder."""
    return [file for file in files_below(folder) if file.suffix.lower() in AUDIO_EXTENSIONS]
