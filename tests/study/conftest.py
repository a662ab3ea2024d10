import pytest

import rated_corpus


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    return rated_corpus.synthetic(tmp_path_factory.mktemp("rated"))


@pytest.fixture
def saved(tmp_path):
    def saved(table, name="mine"):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        return tmp_path / f"{name}.csv"

    return saved
