"""How many classes each speaker shows."""

import numpy as np

from xcorpus import Ids, Rows


def classes_per_speaker(speakers: Ids, labels: Ids) -> Rows:
    """Count the classes of each speaker, by speakers' numbers from 0. A label of -1 is none."""
    width = int(labels.max()) + 2
    cells = np.bincount(speakers * width + labels + 1, minlength=(speakers.max() + 1) * width)
    counts: Rows = np.count_nonzero(cells.reshape(-1, width)[:, 1:], axis=1)
    return counts
