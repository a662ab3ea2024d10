"""Tables as LaTeX, for `\\input` into a paper."""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

from xcorpus_report.wording import MINUS, visible
from xcorpus_report.writers.tables import ABOVE, BELOW, Table

_LONGEST_FLOAT = 40  # rows; a longer table has to break across pages

_ESCAPES = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: "{" + char + "}" for char in "[]*"},  # after \\ they would start its arguments
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}", "–": "--", "—": "---", "“": "``", "”": "''", "…": r"\dots{}",
    "\N{LEFT SINGLE QUOTATION MARK}": "`", "\N{RIGHT SINGLE QUOTATION MARK}": "'", MINUS: "$-$",
    "→": r"$\rightarrow$", "×": r"$\times$", "±": r"$\pm$", "≤": r"$\leq$", "≥": r"$\geq$",
    "Δ": r"$\Delta$", ABOVE: r"$\uparrow$", BELOW: r"$\downarrow$",
}  # fmt: skip
_LATIN = "".join(c for c in map(chr, range(0xA0, 0x17F)) if c not in "ĦħĸĿŀŉŦŧ")
_SPECIAL = re.compile(
    rf"(?P<foreign>[^ -~{_LATIN}{re.escape(''.join(_ESCAPES))}]+)"
    rf"|(?P<ligature>[-,'])(?=(?P=ligature))|[{re.escape(''.join(_ESCAPES))}]"
)
_COLUMN = 56  # characters that fit one of two columns
_FITTED = (  # shrinks a table that is too wide, if the paper loads graphicx
    r"\providecommand{\xcfit}[1]{\ifdefined\resizebox"
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\else#1\fi}"
)
_BY_ENGINE = r"\providecommand{\xcunicode}[2]{\ifdefined\Umathcode#1\else#2\fi}"


def latex_table(frame: pd.DataFrame, caption: str = "") -> str:
    """Write a DataFrame as a booktabs table, without its index. All its text stays text."""
    return latex(Table.of(frame), caption)


def latex(table: Table, caption: str, label: str = "") -> str:
    """Write a floating table, or a longtable if it is too long for a page."""
    columns = "".join("r" if numeric else "l" for numeric in table.numeric) or "l"
    head = [r"\toprule", _row(table.header, -1, table), r"\midrule"]
    body = [*(_row(cells, at, table) for at, cells in enumerate(table.rows)), r"\bottomrule"]
    label = re.sub("[^A-Za-z0-9-]", "-", label)
    marked = rf"\label{{tab:{label}}}" if label else ""
    captions = [rf"\caption{{{escaped(caption)}}}{marked}"] if caption else []
    size = r"\footnotesize\setlength{\tabcolsep}{3pt}" if table.tight else r"\small"
    if len(table.rows) > _LONGEST_FLOAT:
        packages = "booktabs,longtable"
        lines = [
            rf"\begin{{longtable}}{{{columns}}}", *(line + r" \\" for line in captions),
            *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}",
        ]  # fmt: skip
    else:
        by_column = zip(table.header, *table.rows, strict=True)
        width = sum(2 + max(map(len, cells)) for cells in by_column)
        packages, kind = "booktabs", "table" if table.tight or width <= _COLUMN else "table*"
        lines = [
            _FITTED, rf"\begin{{{kind}}}[htbp]", r"\centering" + size, *captions,
            rf"\xcfit{{\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}}",
            rf"\end{{{kind}}}",
        ]  # fmt: skip
    if any(r"\xcunicode" in line for line in lines):
        lines.insert(0, _BY_ENGINE)
    return "\n".join([rf"% Needs \usepackage[T1]{{fontenc}} \usepackage{{{packages}}}", *lines, ""])


def escaped(text: str) -> str:
    """Escape text. pdfLaTeX, which stops at scripts other than Latin, gets their code points."""

    def replacement(match: re.Match[str]) -> str:
        if match["foreign"]:
            points = " ".join(f"U+{ord(char):04X}" for char in match[0])
            return rf"\xcunicode{{{match[0]}}}{{({points})}}"
        return match[0] + "{}" if match["ligature"] else _ESCAPES[match[0]]

    return _SPECIAL.sub(replacement, unicodedata.normalize("NFC", visible(text)))


def _row(cells: Sequence[str], at: int, table: Table) -> str:
    """Write a row. A mark takes no room, so that the digits of a column stay in line."""
    written = []
    for column, cell in enumerate(cells):
        mark = cell[-1] if cell.endswith((ABOVE, BELOW)) else ""
        text = escaped(cell.removesuffix(mark))
        text = rf"\textbf{{{text}}}" if (at, column) in table.bold else text
        written.append(text + (rf"\rlap{{\scriptsize{escaped(mark)}}}" if mark else ""))
    return " & ".join(written) + r" \\"
