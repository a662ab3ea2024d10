"""Short ways for tests to lay out files and load a corpus."""

from xcorpus import Components, load_corpora


def load(corpus, mapping=None, **settings):
    """Load one corpus. A setting such as `smartkom_channel` stands for `smartkom.channel`."""
    components = Components({key.replace("_", ".", 1): value for key, value in settings.items()})
    return load_corpora([corpus], mapping, components)


def counts(corpora, column="emotion"):
    return corpora.utterances[column].value_counts().to_dict()


def lay_out(folder, names, like=None):
    """Make files that are empty, or that are all the file `like`."""
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if like:
            path.hardlink_to(like)
        else:
            path.touch()
    return folder
