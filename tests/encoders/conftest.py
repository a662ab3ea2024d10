import pytest

import xcorpus
from synthetic_speech import utterance


@pytest.fixture(scope="session")
def signals():
    return [
        xcorpus.prepare_audio(utterance(emotion, seed=seed), 16_000)
        for emotion in ("anger", "sadness")
        for seed in range(5)
    ]
