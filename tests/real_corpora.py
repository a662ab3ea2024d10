"""The seven real corpora below $XC_TEST_DATA, as CORPUS arguments. Needs plugins/more-corpora."""

NAMES = ("emodb", "ravdess", "nemo", "emotale", "banglaser", "urdu", "cremad")
FOUR = ["anger", "joy", "neutral", "sadness"]


def argument(name, data):
    return f"{name}={(data / 'corpora' / name).resolve()}"
