"""Kaldi's data folders."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from xcorpus import MIX, SAMPLE_RATE, Clip, UnusableAudio, XcError, audio_info, read_text
from xcorpus_corpora.manifests.recipe_paths import COMMAND, recipe_file
from xcorpus_formats.tables.channels import NAMED

_LABELS = ("emotion", "emo", "label")
_QUOTED = r"""'[^']+'|"[^"$`\\]+\""""
_FILE = rf"""(?P<file>{_QUOTED}|[^\s|;&$`'"-][^\s|;&$`'"]*)"""
_HERTZ = r"\d+(?:\.\d+)?k?"
_QUIET = r"(?: -nostdin| -hide_banner| -y| -(?:v|loglevel) \w+)*"
_DECODING = [  # commands that only decode a file, which can so be read in their place
    rf"\S*flac(?: -[cds]+| --(?:stdout|decode|silent))+ {_FILE}",
    rf"\S*sph2pipe(?: -f (?:wav|rif)| -p| -c (?P<channel>[12]))* {_FILE}",
    rf"\S*sox {_FILE}(?: -t wav| -r {_HERTZ}| -b 16| -e signed(?:-integer)?| -c (?P<mono>1))+ -"
    rf"(?: rate {_HERTZ})?(?: remix (?P<channel>[1-9]\d?|-))?(?: channels (?P<mixed>1))?"
    rf"(?: rate {_HERTZ})?",
    rf"\S*ffmpeg{_QUIET} -i {_FILE}"
    rf"(?:{_QUIET} (?:-f wav|-ar {_HERTZ}|-ac (?P<mono>1)|-vn|-(?:acodec|c:a) pcm_s16le))+"
    rf"{_QUIET} (?:-|pipe:1?)",
]
_NARROWED = (
    "its command lowers the sample rate, which narrows the band, and xc runs none; save its output "
    "as a file, and name that"
)
_GENDERS = {"f": "female", "m": "male"}


def kaldi_clips(folder: Path, encoding: str | None) -> Iterator[Clip]:
    """Read `wav.scp`, and `segments`, `text`, `spk2gender` and each `utt2NAME` that is there."""
    sources = _entries(folder / "wav.scp", encoding)
    facts = {
        file.name.removeprefix("utt2"): _entries(file, encoding)
        for file in sorted([*folder.glob("utt2*"), *folder.glob("text")])
        if not file.suffix and file.name not in ("utt2dur", "utt2num_frames")
    }
    speakers, genders = facts.pop("spk", {}), _entries(folder / "spk2gender", encoding)
    labels = next((facts.pop(name) for name in _LABELS if name in facts), {})
    note = None
    if len(speakers) > 1 and all(key == speaker for key, speaker in speakers.items()):
        speakers, note = {}, "utt2spk makes each utterance a speaker, which means none are known."
    files = {key: _audio(source, folder) for key, source in sources.items()}
    for key, recording, start, end, side in _segments(folder, sources, encoding):
        (file, channel, why), speaker = files[recording], speakers.get(key)
        gender = genders.get(speaker or "", "").lower()
        yield Clip(
            file or folder / recording,
            speaker,
            labels.get(key),
            start,
            end,
            gender=_GENDERS.get(gender, gender) or None,
            left_out=why,
            columns={"id": key} | {name: values.get(key) for name, values in facts.items()},
            channel=side if channel is None else channel,
            note=note,
        )


def _entries(file: Path, encoding: str | None) -> dict[str, str]:
    entries: dict[str, str] = {}
    for line in read_text(file, encoding)[0].split("\n") if file.is_file() else ():
        if words := line.split(maxsplit=1):
            if words[0] in entries:
                raise XcError(f"{file} lists '{words[0]}' twice. Keep one line.")
            entries[words[0]] = "".join(words[1:]).strip()
    return entries


def _audio(source: str, folder: Path) -> tuple[Path | None, int | None, str | None]:
    """Give the file and the channel, or else why the entry is left out."""
    if not source.endswith("|"):
        return recipe_file(source, folder), None, None
    command = " ".join(re.findall(rf"(?:{_QUOTED}|\S)+", source[:-1]))
    for form in _DECODING:
        if match := re.fullmatch(form, command):
            file, parts = recipe_file(match["file"].strip("'\""), folder), match.groupdict()
            if _narrows(command[match.end("file") :], file):
                return None, None, _NARROWED
            if (channel := parts.get("channel")) and channel != "-":
                return file, int(channel) - 1, None
            return file, MIX if channel or parts.get("mono") or parts.get("mixed") else None, None
    return None, None, COMMAND


def _narrows(options: str, file: Path) -> bool:
    """Whether they name a rate below both the file's and the one at which all audio is heard."""
    rates = re.findall(r" (?:-r|-ar|rate) ([\d.]+)(k?)", options)
    lowest = min((float(rate) * (1000 if kilo else 1) for rate, kilo in rates), default=SAMPLE_RATE)
    with contextlib.suppress(UnusableAudio):  # which reading the clip reports
        return lowest < SAMPLE_RATE and lowest < audio_info(file).rate
    return False


def _segments(
    folder: Path, sources: dict[str, str], encoding: str | None
) -> Iterator[tuple[str, str, float | None, float | None, int | None]]:
    """An end of -1 is the recording's, and a fifth field is a channel."""
    if not (file := folder / "segments").is_file():
        yield from ((key, key, None, None, None) for key in sources)
    for key, line in _entries(file, encoding).items():
        try:
            recording, first, last, *side = line.split()
            start, end = float(first), float(last)
            channel = NAMED.get(side[0].lower()) if side else None
            channel = int(side[0]) if side and channel is None else channel
        except ValueError as error:
            raise XcError(f"{file}: '{key}' needs a recording, a start and an end.") from error
        if recording not in sources:
            raise XcError(f"{file}: the recording '{recording}' of '{key}' is not in wav.scp.")
        yield key, recording, start, None if end == -1 else end, channel
