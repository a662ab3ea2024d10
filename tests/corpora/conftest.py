import functools

import pytest

from corpora import stand_ins


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    """Gives the folder of a corpus's stand-in, which tests share and so must not change."""
    return functools.cache(lambda name: stand_ins.BUILDERS[name](tmp_path_factory.mktemp(name)))
