"""Writes the catalogue in docs/corpora.md from the installed corpora: run this file."""

import re
from pathlib import Path

import xcorpus_corpora

PAGE = Path(__file__).parents[2] / "docs" / "corpora.md"


def table_of(rows):
    def line(row):
        name = f"`{row['name']}`{' ↓' * row['download']}"
        subsets = " ".join(f"`{subset}`" for subset in row["subsets"])
        size = [f"{row[count]:,}" if row[count] else "" for count in ("clips", "speakers")]
        return [name, row["language"], row["style"], *size, subsets, row["licence"], row["checked"]]

    names = "Name|Language|Style|Clips|Speakers|Subsets|Licence|Checked against".split("|")
    lines = [names, ["---"] * len(names), *map(line, rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


if __name__ == "__main__":
    before, after = re.split(r"\| Name \| Language .*\n(?:\|.*\n)+", PAGE.read_text("utf-8"))
    PAGE.write_text(before + table_of(xcorpus_corpora.list_corpora()) + after, "utf-8")
