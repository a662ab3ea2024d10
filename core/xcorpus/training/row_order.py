"""The order in which components get rows. Tables are often sorted by class, so theirs would leak.

It follows from a hash of each clip's features, and so owes nothing to labels, names or tables.
"""

import numpy as np
import xxhash

from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.normalizer import Side


def row_keys(features: Floats) -> Ids:
    """Give each clip a number to be sorted by."""
    hashes = (xxhash.xxh3_64_intdigest(row.tobytes()) for row in features)
    return np.fromiter(hashes, np.uint64, len(features))


def in_order(side: Side, rows: Rows) -> Side:
    """Copy rows, and deal their speakers' numbers out anew by first appearance. -1 stays."""
    taken = side.take(rows)
    known = taken.speakers >= 0
    numbers, first, speaker = np.unique(
        taken.speakers[known], return_index=True, return_inverse=True
    )
    taken.speakers[known] = numbers[first.argsort().argsort()][speaker]
    return taken
