"""How a contour is spread over time, in terms that stay bounded when it changes sign.

- `absolute_centroid`: Σ t |x| / Σ |x|, over the number of frames
- `rolloff95_position`: the first frame by which Σ |x| reaches 95%, over the number of frames
- `mean_crossing_rate`: the share of steps from frame to frame that cross the mean
"""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel

NAMES = ("absolute_centroid", "rolloff95_position", "mean_crossing_rate")


@kernel
def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    for r in range(len(rows)):
        x, n = rows[r], lengths[r]
        total = mass = moment = 0.0
        for t in range(n):
            total += x[t]
            mass += abs(x[t])
            moment += t * np.float64(abs(x[t]))
        if mass == 0:
            continue
        last, tail = n - 1, np.float64(abs(x[n - 1]))
        while tail <= 0.05 * mass:
            last -= 1
            tail += abs(x[last])
        crossings, mean = 0, total / n
        for t in range(n - 1):
            crossings += (x[t] > mean) != (x[t + 1] > mean)
        out[r, 0], out[r, 1], out[r, 2] = moment / mass / n, last / n, crossings / max(n - 1, 1)
