"""Says how to get the plugins that are installed separately."""

from xcorpus import hookimpl

_ELSEWHERE = {
    "more-corpora": ("corpus", ["iemocap", "cremad", "msppodcast"]),
    "embeddings": ("features", ["embeddings"]),
    "opensmile": ("features", ["egemaps", "compare", "opensmile-is12"]),
}


@hookimpl
def xcorpus_install_hints() -> dict[tuple[str, str], str]:
    return {
        (kind, name): (
            f"run `pip install ./plugins/{folder}` in a clone of xcorpus, or "
            f'`pip install "git+URL#subdirectory=plugins/{folder}"` with the URL of its repository.'
        )
        for folder, (kind, names) in _ELSEWHERE.items()
        for name in names
    }
