"""A listening test's scores, in the terminal and as files."""

from pathlib import Path

import pandas as pd

from benchmark.listening.scoring import ALL, Scores
from benchmark.reporting.cells import number
from benchmark.reporting.document import Block, Bullets, Column, Document, Paragraph, Section, Table
from benchmark.reporting.to_html import to_html
from benchmark.reporting.to_markdown import to_markdown
from benchmark.tables import write_table


def describe(scores: Scores) -> list[Block]:
    about, table = scores.about, scores.table
    rows = table[table["condition"] == ALL].sort_values("sia", ascending=False, kind="stable")
    problems = [f"{name}, {problem}." for name, own in scores.problems.items() for problem in own]
    return [
        Paragraph(
            f"Listening test from run {about['run']}, {about['title']}: {about['n_clips']:,} clips and "
            f"{about['n_speakers']} speakers, so chance is {number(100 / about['n_speakers'])}%.",
            "lead",
        ),
        *(Paragraph(caution, "caution") for caution in about["cautions"]),
        _overall(rows),
        Section("Answers that could not be used", [Bullets(problems)]),
        Section("By condition", [_by_condition(table, rows)], folded=True),
    ]


def write_scores(scores: Scores, folder: Path) -> None:
    document = Document("Listeners and systems", scores.about["title"], describe(scores))
    (folder / "listening.html").write_text(to_html(document), "utf-8")
    (folder / "listening.md").write_text(to_markdown(document), "utf-8")
    write_table(scores.table, folder / "listening.csv")


def _names(rows: pd.DataFrame) -> dict[Column, pd.Series]:
    return {Column("who"): rows["name"], Column("kind"): rows["kind"], Column("cms"): rows["cms"]}


def _overall(rows: pd.DataFrame) -> Table:
    columns = _names(rows) | {
        Column("SIA %", "number"): rows["sia"],
        Column("95% interval", "interval", muted=True): list(zip(rows["ci_low"], rows["ci_high"], strict=True)),
        Column("kappa", "number", 2): rows["kappa"],
        Column("its interval", "interval", 2, muted=True): list(
            zip(rows["kappa_low"], rows["kappa_high"], strict=True)
        ),
        Column("agreement"): rows["band"],
        Column("unusable", "number", 0): rows["n_unusable"],
    }
    note = (
        "Kappa is Cohen's, against the truth. Blank and unusable answers count as wrong. The systems enrolled on all "
        "of the fold's enrolment speech, and listeners on the references alone."
    )
    return Table.of("listeners", "Listeners and systems on the same clips", columns, [note])


def _by_condition(table: pd.DataFrame, rows: pd.DataFrame) -> Table:
    keys = ["kind", "name", "cms"]
    wide = table[table["condition"] != ALL].pivot(index=keys, columns="condition", values="sia")
    wide = wide.loc[pd.MultiIndex.from_frame(rows[keys])]
    columns = _names(rows) | {Column(condition, "number"): wide[condition] for condition in wide}
    return Table.of("conditions", "SIA %", columns)
