"""The supra-segmental set of Schuller et al. (2010): 37 descriptors × 2 × 19 functionals."""

from dataclasses import dataclass

import xcorpus_acoustics as acoustics
from xcorpus import FeatureExtractor, Floats, hookimpl
from xcorpus_acoustics.sets.feature_set import Block
from xcorpus_acoustics.sets.narrow_band import NarrowBandSet

_QUALITY = ("hnr", "shimmer", "jitter")
_VOICED = ("pitch", *_QUALITY)
_LEVEL = ("energy", "envelope")
_FORMANTS = tuple(
    f"formant{i}_{aspect}" for aspect in ("position", "bandwidth", "amplitude") for i in range(1, 6)
)
_OTHERS = (*_LEVEL, *_FORMANTS, *(f"mfcc{order}" for order in range(1, 17)))
_QUIETEST = 1e-5  # -100 dB


def _with_deltas(contours: tuple[str, ...]) -> tuple[str, ...]:
    return (*contours, *(f"{name}_delta" for name in contours))


_FUNCTIONALS = {
    "mean": "mean",
    "centroid": "absolute_centroid",
    **{name: name for name in ("stddev", "skewness", "kurtosis")},
    "zcr": "mean_crossing_rate",
    **{
        name: name
        for name in (
            *("quartile1", "quartile2", "quartile3"),
            *("range_min_q1", "range_q1_q2", "range_q2_q3", "range_q3_max"),
            *("max", "min", "max_position", "min_position", "range", "rolloff95_position"),
        )
    },
}


@dataclass(frozen=True)
class Supra1406(NarrowBandSet):
    """Schuller's supra-segmental set: 1,406 features of prosody, formants, MFCC and voice."""

    name = "supra1406"
    citation = (
        "Schuller, Vlasenko, Eyben, Wöllmer, Stuhlsatz, Wendemuth and Rigoll, Cross-Corpus "
        "Acoustic Emotion Recognition: Variances and Strategies, IEEE Transactions on Affective "
        "Computing 1(2), 2010"
    )
    blocks = (
        Block(_with_deltas(_VOICED), _FUNCTIONALS, skip_zeros=True),
        Block(_with_deltas(_OTHERS), _FUNCTIONALS),
    )

    def contours(self, signal: Floats) -> dict[str, Floats]:
        import numpy as np

        pitch = acoustics.world_pitch(signal, narrow_band=self.narrow_band)
        cycles = acoustics.cycle_perturbation(signal, pitch)
        measured = np.array([pitch, cycles.hnr, cycles.shimmer, cycles.jitter])
        voiced = acoustics.smooth(acoustics.fill_gaps(measured))  # so deltas see no jump from 0
        formants = acoustics.lpc_formants(signal, narrow_band=self.narrow_band)
        others = acoustics.smooth(
            np.vstack(
                [
                    20 * np.log10(np.maximum(acoustics.rms_energy(signal), _QUIETEST)),
                    acoustics.envelope(signal),
                    acoustics.fill_gaps(np.concatenate(formants)),
                    acoustics.mfcc(acoustics.mel_spectrum(signal), 16),
                ]
            )
        )
        known = measured != 0
        rows = [
            *voiced * known,
            *acoustics.deltas(voiced) * known,
            *others,
            *acoustics.deltas(others),
        ]
        return dict(zip(_with_deltas(_VOICED) + _with_deltas(_OTHERS), rows, strict=True))

    def group(self, contour: str) -> str:
        descriptor = contour.removesuffix("_delta")
        if descriptor in _QUALITY:
            return "voice quality"
        return "prosodic" if descriptor in ("pitch", *_LEVEL) else "spectral"


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Supra1406()]
