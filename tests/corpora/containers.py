"""Writes samples into the containers that users bring."""

import av
import numpy as np

from xcorpus.audio.decoding import decoder_for


def encode(path, signal, rate, codec, *, video=False, options=None, block=4000):
    """Save mono float samples through FFmpeg; with `video`, in stereo beside a black picture."""
    path.parent.mkdir(parents=True, exist_ok=True)
    layout = "stereo" if video else "mono"
    samples = np.repeat(np.round(signal * 32768).astype(np.int16), 1 + video)[None]
    with av.open(str(path), "w") as container:
        if video:
            picture = container.add_stream("mpeg4", rate=25, width=16, height=16)
        track = container.add_stream(codec, rate=rate, layout=layout, options=options or {})
        shown = 0
        for at in range(0, len(signal), block):
            while video and shown <= at / rate * 25:
                black = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), format="rgb24")
                container.mux(picture.encode(black))
                shown += 1
            part = samples[:, at * (1 + video) : (at + block) * (1 + video)]
            frame = av.AudioFrame.from_ndarray(part, format="s16", layout=layout)
            frame.sample_rate, frame.pts = rate, at
            container.mux(track.encode(frame))
        for stream in container.streams:
            container.mux(stream.encode(None))
    return path


def decode(file, start=None, end=None, channel=None):
    """One channel of a file at its own rate, before any preparation."""
    return decoder_for(file).clip(file, start, end, channel)
