"""Times the reading of large tables, folders and recordings, each in a process of its own.

    python tests/benchmarks/loading.py [table] [folder] [channels] [segments]

The audio is synthetic. Time is the processor's, and memory the peak above what the imports take.
It needs 2 GB of disk.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import numpy as np
import soundfile

import xcorpus

LABELS = ("angry", "happy", "neutral", "sad")


def measured(title, function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        seconds, megabytes = process.submit(measure, function, *arguments).result()
    print(f"{title:55} {seconds:6.2f} s {megabytes:6.0f} MB", flush=True)


def measure(function, *arguments):
    def peak():
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

    assert all([xcorpus.plugins(), xcorpus.load_corpora, xcorpus.load_audio])
    before, began = peak(), time.process_time()
    function(*arguments)
    return time.process_time() - began, peak() - before


def load(corpus, count, settings=None):
    assert len(xcorpus.load_corpora(corpus, None, xcorpus.Components(settings)).utterances) == count


def lay_out(folder, count):
    names = [f"{LABELS[n % 4]}/s{n % 997}_{n}.wav" for n in range(count)]
    for label in LABELS:
        (folder / label).mkdir(parents=True)
    for name in names:
        (folder / name).touch()
    return names


def table(scratch):
    for rows in (100_000, 1_000_000):
        names = lay_out(folder := scratch / str(rows), rows // 10)
        with (folder / "t.csv").open("w") as stream:
            stream.write("file,speaker,emotion,start,end,text\n")
            for n in range(rows):
                start = n % 10 * 5 + n % 991 / 1000
                cells = names[n // 10], f"s{n % 997}", LABELS[n % 4], start, start + 3, f"line {n}"
                stream.write("{},{},{},{:.3f},{:.3f},{}\n".format(*cells))
        measured(f"A CSV file of {rows:,} segments", load, folder / "t.csv", rows)


def folder(scratch):
    for files in (10_000, 100_000):
        lay_out(own := scratch / str(files), files)
        pattern = {"folder.pattern": "{emotion}/{speaker}_*"}
        measured(f"A folder of {files:,} files", load, own, files, pattern)


def load_audio(path):
    xcorpus.load_audio(path)


def channels(scratch):
    noise = np.random.default_rng(0).normal(0, 0.05, (60 * 48_000, 1)).astype(np.float32)
    for count in (1, 8):
        with soundfile.SoundFile(path := scratch / "a.wav", "w", 48_000, count) as sound:
            for _ in range(29):
                sound.write(noise * np.linspace(0.1, 1, count, dtype=np.float32))
        measured(f"A 29-minute WAV at 48 kHz, channels: {count}", load_audio, path)


def decode(path, seconds, step):
    for start in range(0, seconds, step):
        assert sum(len(block.samples) for block in xcorpus.audio_blocks(path, start, start + step))


def segments(scratch):
    noise = np.random.default_rng(0).normal(0, 0.05, (1, 60 * 16_000)).astype(np.float32)
    bare = {"write_xing": "0", "id3v2_version": "0"}  # so that copies join into one stream
    for suffix, codec in ((".mp3", "libmp3lame"), (".aac", "aac")):
        with av.open(
            minute := scratch / f"minute{suffix}",
            "w",
            options=bare if suffix == ".mp3" else {},
        ) as container:
            track = container.add_stream(codec, rate=16_000, layout="mono")
            frame = av.AudioFrame.from_ndarray(noise, format="flt", layout="mono")
            frame.sample_rate = 16_000
            container.mux([*track.encode(frame), *track.encode(None)])
        for minutes in (6, 60):
            (path := scratch / f"{minutes}{suffix}").write_bytes(minute.read_bytes() * minutes)
            time.sleep(2.1)  # a file that was only just written is opened afresh for each segment
            for how, step in (("in one pass", 60 * minutes), ("in segments of 5 s", 5)):
                measured(f"{minutes} minutes of {suffix} {how}", decode, path, 60 * minutes, step)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["table", "folder", "channels", "segments"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[name](Path(scratch))
