"""What a section of the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from xcorpus_report.plots.panels import Panel
from xcorpus_report.writers.tables import Table


@dataclass(frozen=True)
class Block:
    """Panels or a table, saved as `figures/NAME.pdf` or `tables/NAME.tex` if it has a name.

    A `folded` block shows only its title until the reader opens it.
    """

    name: str
    title: str
    caption: str = ""
    panels: Sequence[Panel] = ()
    table: Table | None = None
    folded: bool = False


@dataclass(frozen=True)
class Section:
    """A heading, paragraphs, a list of points and blocks, in that order."""

    anchor: str
    title: str
    paragraphs: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    points: Sequence[str] = ()
