"""Says how to get the plugins that are installed separately."""

from xcorpus import hookimpl

_CATALOGUE = """
    aesdd ased asvp_esd banglaser baved cafe casia coraa cremad csed demos dusha eaed eesc emns
    emofilm emorynlp emotale emotiontts emouerj emovdb emovo emozionalmente erysac escorpus_pe
    esd eseravd eyase iemocap indowavesentiment jl jvnv kannada kbes m3ed mead meld mesd mess
    mlendsnd msppodcast oreau polish portuguese quechua resd savee shemo subesco tess thai_ser
    thorsten turev urdu vivae
""".split()

_ELSEWHERE = {
    "more-corpora": ("corpus", _CATALOGUE),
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
