"""The INTERSPEECH 2012 Speaker Trait set, under openSMILE's column names and in its order."""

from collections.abc import Mapping
from dataclasses import dataclass

import xcorpus_acoustics as acoustics
from xcorpus import FeatureExtractor, Floats, hookimpl
from xcorpus_acoustics.sets.feature_set import Block, ContourRows, FeatureSet

_SHAPES = (
    *("fband250-650", "fband1000-4000"),
    *(f"spectralRollOff{share}.0" for share in (25, 50, 75, 90)),
    *("spectralFlux", "spectralEntropy", "spectralVariance", "spectralSkewness"),
    *("spectralKurtosis", "spectralSlope", "psySharpness", "spectralHarmonicity"),
)
_ENERGY = (
    *("audspec_lengthL1norm_sma", "audspecRasta_lengthL1norm_sma"),
    *("pcm_RMSenergy_sma", "pcm_zcr_sma"),
)
_SPECTRAL = (
    *(f"audSpec_Rfilt_sma[{band}]" for band in range(26)),
    *(f"pcm_fftMag_{shape}_sma" for shape in _SHAPES),
    *(f"pcm_fftMag_mfcc_sma[{order}]" for order in range(1, 15)),
)
_PITCH = ("F0final_sma", "voicingFinalUnclipped_sma")
_QUALITY = ("jitterLocal_sma", "jitterDDP_sma", "shimmerLocal_sma", "logHNR_sma")
_VOICING = _PITCH + _QUALITY
_ALL = _ENERGY + _SPECTRAL + _VOICING
_UNVOICED_HNR = -100.0


def _deltas(contours: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.replace("_sma", "_sma_de") for name in contours)


_CONTOURS = _ALL + _deltas(_ALL)


def _lengths(kind: str, prefix: str = "") -> dict[str, str]:
    columns = {f"{prefix}{name}SegLen": f"{kind}_{name}" for name in ("mean", "max", "min")}
    return columns | {f"{prefix}segLenStddev": f"{kind}_stddev"}


_SPREAD = {
    "range": "range",
    "maxPos": "max_position",
    "minPos": "min_position",
    **{f"quartile{i}": f"quartile{i}" for i in (1, 2, 3)},
    **{f"iqr{i}-{j}": f"range_q{i}_q{j}" for i, j in ((1, 2), (2, 3), (1, 3))},
    **{f"percentile{i}.0": f"percentile{i}" for i in (1, 99)},
    "pctlrange0-1": "range_p1_p99",
    **{name: name for name in ("stddev", "skewness", "kurtosis")},
}
_TIMES = {
    **{
        f"{way}leveltime{level}": f"time_{side}{level}"
        for level in (25, 50, 75, 90)
        for way, side in (("up", "above"), ("down", "below"))
    },
    "risetime": "time_rising",
    "falltime": "time_falling",
}
_CURVES = {"leftctime": "time_curving_left", "rightctime": "time_curving_right"}
_PREDICTION = {"lpgain": "lp_gain", **{f"lpc{i}": f"lp{i + 1}" for i in range(5)}}
_COURSE = {
    "amean": "mean",
    "flatness": "flatness",
    "rqmean": "root_mean_square",
    "meanPeakDist": "peak_distance_mean",
    "peakDistStddev": "peak_distance_spread",
    "peakRangeAbs": "peak_range",
    "peakRangeRel": "peak_range_share",
    "peakMeanAbs": "peak_mean",
    "peakMeanMeanDist": "peak_mean_above_mean",
    "peakMeanRel": "peak_mean_over_mean",
    "minRangeRel": "valley_range_share",
    "meanRisingSlope": "rising_slope_mean",
    "stddevRisingSlope": "rising_slope_stddev",
    "meanFallingSlope": "falling_slope_mean",
    "stddevFallingSlope": "falling_slope_stddev",
    "linregc1": "line_slope",
    "linregc2": "line_offset",
    "linregerrQ": "line_error",
    "qregc1": "parabola_a",
    "qregc2": "parabola_b",
    "qregc3": "parabola_c",
    "qregerrQ": "parabola_error",
    "centroid": "centroid",
}
_DELTA_MEANS = {"flatness": "flatness", "posamean": "positive_mean", "rqmean": "root_mean_square"}


@dataclass(frozen=True)
class Is12(FeatureSet):
    """The INTERSPEECH 2012 Speaker Trait set: 6,125 features, named as openSMILE names them."""

    name = "is12"
    version = "1"
    citation = "Schuller et al., The INTERSPEECH 2012 Speaker Trait Challenge, Interspeech 2012"
    # openSMILE's functionals stop a few frames short of a clip's end, and `dropped` follows it.
    blocks = (
        Block(
            _ENERGY + _deltas(_ENERGY),
            _SPREAD | _lengths("quarter_segment") | _TIMES | _PREDICTION,
            dropped=2,
        ),
        Block(
            _SPECTRAL + _deltas(_SPECTRAL),
            _SPREAD | _lengths("outer_segment") | _TIMES | _PREDICTION,
            dropped=2,
        ),
        Block(
            _VOICING + _deltas(_VOICING),
            _SPREAD | _TIMES | _CURVES | _PREDICTION,
            skip_zeros=True,
            dropped=7,
        ),
        Block(
            _PITCH[:1], {"ff0_nnz": "nonzero_share"} | _lengths("bridged_run", "ff0_"), dropped=5
        ),
        Block(_ALL, _COURSE, dropped=5),
        Block(_deltas(_ALL), _DELTA_MEANS, dropped=7),
    )

    def contours(self, signal: Floats) -> dict[str, Floats]:
        return dict(self._measure(signal))

    def _rows(self, signal: Floats) -> Mapping[str, Floats]:
        inherited = type(self).contours is Is12.contours  # a subclass's own must not be passed by
        return self._measure(signal) if inherited else self.contours(signal)

    def _measure(self, signal: Floats) -> ContourRows:
        import numpy as np

        from xcorpus_acoustics.descriptors.auditory import auditory_rasta_and_mfcc

        mel, shape = acoustics.mel_spectrum_and_shape(signal)
        auditory, rasta, cepstrum = auditory_rasta_and_mfcc(mel, 14)
        energy = [
            auditory.mean(axis=0),
            rasta.mean(axis=0),
            acoustics.rms_energy(signal),
            acoustics.zero_crossing_rate(signal),
        ]
        others = np.concatenate([energy, rasta, shape, cepstrum])

        pitch, strength = acoustics.subharmonic_pitch(signal)
        cycles = acoustics.cycle_perturbation(signal, pitch)
        hnr = np.where(pitch > 0, cycles.mean_cycle_hnr, _UNVOICED_HNR)
        voicing = np.array([pitch, strength, cycles.jitter, cycles.jitter_ddp, cycles.shimmer, hnr])
        voicing = voicing.take(np.arange(mel.shape[1]), axis=1, mode="clip")  # 4 frames shorter

        smoothed = np.concatenate(
            [acoustics.smooth(others), acoustics.smooth(voicing, skip_zeros=True)]
        )
        return ContourRows(_CONTOURS, np.concatenate([smoothed, acoustics.deltas(smoothed)]))

    def group(self, contour: str) -> str:
        descriptor = contour.replace("_sma_de", "_sma")
        if descriptor in _QUALITY:
            return "voice quality"
        return "prosodic" if descriptor in _ENERGY + _PITCH else "spectral"


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Is12()]
