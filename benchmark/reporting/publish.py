"""A document's files."""

from pathlib import Path

import pandas as pd

from benchmark.reporting.document import Document, Figure, Table, value_of, walk
from benchmark.reporting.to_html import to_html
from benchmark.reporting.to_latex import to_latex
from benchmark.reporting.to_markdown import to_markdown
from benchmark.tables import write_table


def publish(document: Document, folder: Path, stem: str) -> None:
    """Writes <stem>.html, <stem>.md, tables/ as CSV and LaTeX, and figures/ as SVG and PDF."""
    _place(folder, f"{stem}.html").write_text(to_html(document), "utf-8")
    _place(folder, f"{stem}.md").write_text(to_markdown(document), "utf-8")
    for block in walk(document.blocks):
        if isinstance(block, Table):
            write_table(to_frame(block), _place(folder / "tables", f"{block.name}.csv"))
            _place(folder / "tables", f"{block.name}.tex").write_text(to_latex(block), "utf-8")
        elif isinstance(block, Figure):
            _place(folder / "figures", f"{block.name}.svg").write_text(block.drawing.svg, "utf-8")
            _place(folder / "figures", f"{block.name}.pdf").write_bytes(block.drawing.pdf)


def to_frame(table: Table) -> pd.DataFrame:
    """The values, unrounded. An interval takes two columns."""
    columns = {}
    for index, column in enumerate(table.columns):
        values = [value_of(row[index]) for row in table.rows]
        if column.kind == "interval":
            for side, end in enumerate(("low", "high")):
                columns[f"{column.full_title}, {end}"] = pd.Series([v and v[side] for v in values], dtype=float)
        else:
            columns[column.full_title] = pd.Series(values, dtype=float if column.numeric else object)
    return pd.DataFrame(columns)


def _place(folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
