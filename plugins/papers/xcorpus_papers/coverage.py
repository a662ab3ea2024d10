"""Which of a paper's corpora a user has, and how their counts compare."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from xcorpus import Corpora, Exhibit, Source


def paper_names(sources: Sequence[Source], titles: Mapping[str, str]) -> dict[str, str]:
    """Give the paper's title for each source that is one of its corpora, by the source's name.

    `titles` is keyed like a CORPUS argument, such as `emodb:494`, so another subset has no title.
    """
    named: dict[str, str] = {}
    for source in sources:
        title = titles.get(":".join(filter(None, (source.loader, source.subset))))
        if title and title not in named.values():
            named[source.name] = title
    return named


def coverage(corpora: Corpora, titles: Mapping[str, str]) -> Exhibit:
    """List the paper's corpora as used or missing, and any others that stand in."""
    used = paper_names(corpora.sources, titles)
    rows = [
        (title, "used" if title in used.values() else f"missing; add {key.split(':')[0]}=FOLDER")
        for key, title in titles.items()
    ]
    rows += [
        (source.name, "not in the paper; the same protocol is applied")
        for source in corpora.sources
        if source.name not in used
    ]
    return Exhibit("corpora", "Corpora", pd.DataFrame(rows, columns=["corpus", "status"]))


def class_counts(
    corpora: Corpora,
    titles: Mapping[str, str],
    published: Mapping[str, Mapping[str, int]],
    classes: Sequence[str] = (),
) -> pd.DataFrame:
    """Count each corpus's speakers and clips per class, with the paper's row under ours."""
    ours = {}
    for name, clips in corpora.utterances.groupby("corpus", sort=False):
        clips = clips[clips["emotion"].isin(classes)] if classes else clips
        ours[str(name)] = {"speakers": clips["person"].nunique(), **clips["emotion"].value_counts()}
    table = beside_paper(ours, published, paper_names(corpora.sources, titles))
    labels = sorted(table.columns[3:])
    table = table[[*table.columns[:3], *labels]].assign(all=table[labels].sum(axis=1))
    return table.astype(dict.fromkeys(table.columns[2:], "Int64"))


def beside_paper(
    ours: Mapping[str, Any],
    published: Mapping[str, Any],
    titles: Mapping[str, str],
    columns: list[str] | None = None,
) -> pd.DataFrame:
    """Give each corpus's row, and under it the paper's if it has one."""
    rows = {}
    for name, row in ours.items():
        rows[name, "ours"] = row
        if name in titles:
            rows[name, "paper"] = published[titles[name]]
    index = pd.MultiIndex.from_tuples(rows, names=["corpus", "source"])
    return pd.DataFrame(list(rows.values()), index, columns).reset_index()
