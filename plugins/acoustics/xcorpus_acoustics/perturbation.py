"""Jitter, shimmer and harmonics-to-noise ratio, from glottal cycles matched by their waveform."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import STEP, checked_signal

P = np.array([0.25, 0.5, 0, 0, 0, 0.0])


class Perturbation(NamedTuple):
    jitter: Floats
    jitter_ddp: Floats
    shimmer: Floats
    hnr: Floats


def cycle_perturbation(signal: Floats, pitch: Floats) -> Perturbation:
    out = np.zeros((4, len(pitch)), np.float32)
    _proto(checked_signal(signal), pitch, out, P)
    return Perturbation(*out)


@kernel
def _proto(x, pitch, out, P):
    p = 0
    lastT = lastD = 0.0
    cc = np.zeros(1000)
    j = d = s = 0.0
    for t in range(len(pitch)):
        if pitch[t] <= 0:
            p = (t + 1) * 160
            lastT = lastD = 0.0
            j = d = s = 0.0
            out[3, t] = -100
            continue
        T = 16000 / pitch[t]
        lo, hi = int(T * (1 - P[0])), int(np.ceil(T * (1 + P[0])))
        n = int(T)
        avg = np.zeros(n)
        en = 0.0
        k = 0
        sj = sd = ss = sa = sT = 0.0
        nj = nd = ns = nT = 0
        if P[4] > 0:
            p = min(p, t * 160 + int(P[4]))
        end = (t + 1) * 160 + P[2] * T + P[5]
        while (p < end or (k == 0 and P[3] > 0)) and p + 2 * hi + 2 < len(x):
            for tf in range(lo, hi + 1):
                a, b = x[p : p + tf], x[p + tf : p + 2 * tf]
                ma, mb = a.mean(), b.mean()
                ab = aa = bb = 0.0
                for i in range(tf):
                    ab += (a[i] - ma) * (b[i] - mb)
                    aa += (a[i] - ma) ** 2
                    bb += (b[i] - mb) ** 2
                cc[tf] = ab / np.sqrt(aa * bb + 1e-30)
            best = -1
            for tf in range(lo + 1, hi):
                if cc[tf] > cc[tf - 1] and cc[tf] > cc[tf + 1] and (best < 0 or cc[tf] > cc[best]):
                    best = tf
            for i in range(n):
                avg[i] += x[p + i]
                en += x[p + i] ** 2
            k += 1
            if best < 0:
                p += n
                continue
            per = best + 0.5 * (cc[best - 1] - cc[best + 1]) / (
                cc[best - 1] - 2 * cc[best] + cc[best + 1]
            )
            if cc[best] > P[1]:
                sT += per
                nT += 1
                if lastT > 0:
                    D = abs(per - lastT)
                    sj += D
                    nj += 1
                    if lastD > 0:
                        sd += abs(D - lastD)
                        nd += 1
                    lastD = D
                lastT = per
                a, b = x[p : p + best], x[p + best : p + 2 * best]
                A, B = a.max() - a.min(), b.max() - b.min()
                ss += abs(A - B)
                sa += (A + B) / 2
                ns += 1
            p += best
        if nj:
            j = sj / nj / (sT / nT)
        if nd:
            d = sd / nd / (sT / nT)
        if ns:
            s = ss / sa
        out[0, t], out[1, t], out[2, t] = j, d, s
        if k and p + n < len(x):
            for i in range(n):
                avg[i] += x[p + i]
                en += x[p + i] ** 2
            h = (avg * avg).sum() / (k + 1)
            out[3, t] = 10 * np.log10((h + 1e-20) / (max(en - h, 0.0) + 1e-20))
        else:
            out[3, t] = out[3, t - 1]
