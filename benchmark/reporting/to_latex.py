"""A table as LaTeX, to be `\\input` into a paper."""

import re
import textwrap

from benchmark.reporting.cells import Shown, column_groups, shown_rows
from benchmark.reporting.document import Code, Column, Strong, Table, Text, pieces

_LONG = 40  # rows that fit on a page
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # after \\, they would be its arguments
        **dict.fromkeys("\r\n\t", " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "−": "$-$",
        "×": r"$\times$",
        "α": r"$\alpha$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
    }
)


def to_latex(table: Table) -> str:
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    label = re.sub(r"[^\w-]", "-", table.name)
    title = re.sub(r"^(Table \d+)\. (.*)", r"\2 (after the paper's \1)", table.title)  # LaTeX gives its own number
    caption, head = rf"\caption{{{_text(title)}}}\label{{tab:{label}}}", _head(table)
    body = [
        (r"\addlinespace " if row.opens_group else "") + " & ".join(map(_cell, row.cells)) + r" \\"
        for row in shown_rows(table)
    ]
    notes = [rf"\par\smallskip{{\footnotesize\raggedright {_text(note)}\par}}" for note in table.notes]
    if len(body) > _LONG:
        size = "tiny" if len(table.columns) > 8 else "scriptsize"
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"{{\{size}\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{alignment}}}",
            *(caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead", *body),
            *(r"\bottomrule", r"\end{longtable}}", *notes),
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}",
            *(r"\begin{table}[htbp]", r"\centering", caption + r"\smallskip"),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\bottomrule", r"\end{tabular}}"),
            *(*notes, r"\end{table}"),
        ]
    if re.search("[^\0-ſ‐-…]", "".join(lines)):
        lines.insert(1, "% Has text beyond the Latin alphabet: use XeLaTeX or LuaLaTeX, with a font for it")
    return "\n".join(lines) + "\n"


def _head(table: Table) -> list[str]:
    headings, rules, start = [], "", 1
    for group, span in column_groups(table):
        headings.append(rf"\multicolumn{{{span}}}{{c}}{{{_text(group)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}" if group else ""
        start += span
    above = [" & ".join(headings) + r" \\", rules] if headings else []
    return [r"\toprule", *above, " & ".join(map(_heading, table.columns)) + r" \\", r"\midrule"]


def _heading(column: Column) -> str:
    """On several lines, so that it does not widen its column."""
    lines = [_text(line) for line in textwrap.wrap(column.title, 8, break_long_words=False)]
    stacked = r"\\".join(lines)
    return rf"\shortstack[{'r' if column.numeric else 'l'}]{{{stacked}}}" if len(lines) > 1 else stacked


def _cell(cell: Shown) -> str:
    text = _text(Code(cell.text) if cell.column.kind == "code" and cell.value is not None else cell.text)
    text = rf"\textit{{{text}}}" if cell.column.muted else text
    text = rf"\textbf{{{text}}}" if cell.strong else text
    return rf"{text}\textsuperscript{{{_text(cell.mark)}}}" if cell.mark else text


def _text(text: Text) -> str:
    commands: dict[type, str] = {Code: r"\texttt{%s}", Strong: r"\textbf{%s}"}
    return "".join(commands.get(type(piece), "%s") % piece.translate(_ESCAPES) for piece in pieces(text) if piece)
