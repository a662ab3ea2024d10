"""The cache and stored models trust `version`, so the same version must give the same values.

After a deliberate change, raise the extractor's `version`, or `VERSION` in the core's
`audio/preparation.py`. Then run this file as a script, which pins the values of a new version only.
"""

from pathlib import Path

import numpy as np
import pytest

import xcorpus
from xcorpus.audio.preparation import VERSION
from xcorpus.hooks.settings import Components
from xcorpus.testing.examples import buzz

PINNED = Path(__file__).parent.parent / "stored" / "golden-features.npz"
KINDS = [(name, {}) for name in ("is12", "pros", "supra1406")]
KINDS += [(name, {f"{name}.narrow_band": False}) for name in ("pros", "supra1406")]


def computed(name, settings):
    """Describe three synthetic syllables in faint noise, at a rate that needs resampling."""
    syllables = [buzz(90, 0.4), 0.5 * buzz(150, 0.3, 1), np.zeros(900), buzz(120, 0.5, 2)]
    samples = np.pad(np.concatenate(syllables), 12_000)
    samples += np.random.default_rng(0).normal(0, 3e-4, len(samples))
    chosen = xcorpus.feature_set(name, Components(settings))
    return f"{name} {chosen.parts[0].version} {VERSION}", chosen.extract(samples, 22_050)


@pytest.mark.parametrize(("name", "settings"), KINDS)
def test_values_change_only_with_the_version(name, settings):
    key, values = computed(name, settings)
    with np.load(PINNED) as pinned:
        assert key in pinned, "Run this file as a script to pin the new version."
        moved = ~np.isclose(values, pinned[key], rtol=5e-3, atol=1e-5)
    # Another processor's rounding may tip a count or a position.
    assert moved.sum() <= len(values) // 500, np.array(xcorpus.feature_set(name).names())[moved]


if __name__ == "__main__":
    earlier = dict(np.load(PINNED)) if PINNED.exists() else {}
    np.savez(PINNED, **dict(computed(*kind) for kind in KINDS) | earlier)
