"""Other views of the same trials: kappa, folds and confusion."""

import numpy as np

from benchmark.reporting.cells import number
from benchmark.reporting.document import Block, Column, Figure, Paragraph, Section, Table, tidy
from benchmark.reporting.figures.maps import draw_confusion
from benchmark.reporting.view import SYSTEM, Row, RunView, system_label

_KAPPA = (Column("Kappa", "number", 2), Column("95% interval", "interval", 2), Column("Agreement"))
_OPEN = 8  # rows


def kappa(run: RunView) -> Section:
    rows = run.primary_rows("kappa", environment=run.environment)
    found = {(row.system, row.cms): row for row in rows if row.against == "truth"}
    truth = [found[key] for key in _keys(run) if key in found]
    if not truth:
        return Section("Kappa", [])
    text = (
        f"Cohen's kappa is agreement beyond chance, from 0 for none to 1 for perfect. Against the truth{_where(run)}, "
        f"{truth[0].system} has {number(truth[0].kappa, 2)}, which Landis and Koch call {truth[0].band}."
    )
    notes = ["Intervals are from a bootstrap over speakers."]
    against = [[row.system, row.cms, *_kappa_cells(row)] for row in truth]
    between = [
        [row.system, row.against, row.cms, *_kappa_cells(row)]
        for row in rows
        if row.against != "truth" and run.shows(row.system, row.against)
    ]
    pair = [Column("System A", "code"), Column("System B", "code"), Column("CMS")]
    tables = [
        Table(
            "kappa-truth",
            f"Kappa against the truth{_where(run)}",
            [*SYSTEM, *_KAPPA],
            against,
            notes,
            source=run.cell(),
        ),
        Table(
            "kappa-pairs", f"Kappa between systems{_where(run)}", [*pair, *_KAPPA], between, notes, source=run.cell()
        ),
    ]
    return Section("Kappa", [Paragraph(text), *(tidy(table, _OPEN) for table in tables)])


def cross_validation(run: RunView) -> Section:
    count, keys = run.trials["folds"], _keys(run)
    if count == 1:
        return Section("Cross-validation", [Paragraph("This run has one fold, so it shows no spread between folds.")])
    rows = run.primary_rows("cross_validation", environment=run.environment, system={name for name, _ in keys})
    sia, summary = {(r.system, r.cms, r.fold): r.sia for r in rows}, {(r.system, r.cms): r for r in rows}
    folds = range(1, count + 1)
    cells = [
        [*key, *(sia.get((*key, fold)) for fold in folds), summary[key].mean, summary[key].sd]
        for key in keys
        if key in summary
    ]
    columns = [
        *SYSTEM,
        *(Column(title, "number", group="SIA (%)") for title in (*(f"Fold {f}" for f in folds), "Mean")),
    ]
    note = (
        "The mean of the folds can differ from the headline SIA, which averages each speaker's folds first: a speaker "
        "without enough speech in one fold is missing from that fold's figure, but counts in full in the headline."
    )
    columns.append(Column("SD (points)", "number"))
    table = Table("folds", f"SIA in each fold{_where(run)}", columns, cells, [note], source=run.cell())
    text = (
        f"The {count} folds rotate by {run.trials['split']}, and every model is trained afresh in each. They share "
        "speakers and recordings, so their spread describes the result and tests nothing."
    )
    return Section("Cross-validation", [Paragraph(text), tidy(table, _OPEN)] if cells else [])


def confusion(run: RunView) -> Section:
    blocks = [block for best in run.leaders(1)[:1] for block in _confusion(run, best)]
    return Section("Confusion between speakers", blocks)


def _confusion(run: RunView, best: Row) -> list[Block]:
    if not (rows := run.rows("confusion", system=best.system, cms=best.cms)):
        return []
    sexes = run.record["gallery"]
    if not (errors := sorted((row for row in rows if row.speaker != row.identified_as), key=lambda row: -row.share)):
        return [Paragraph(f"{best.system} took no speaker for another.")]
    order = {speaker: place for place, speaker in enumerate(sorted(sexes, key=sexes.get))}
    shares = np.zeros((len(order), len(order)))
    for row in rows:
        shares[order[row.speaker], order[row.identified_as]] = row.share
    note = "The diagonal holds the right answers. A dark column is a speaker for whom many others are taken."
    if set(sexes.values()) == {"female", "male"}:
        within = sum(row.n_trials for row in errors if sexes[row.speaker] == sexes[row.identified_as])
        share = number(100 * within / sum(row.n_trials for row in errors), 0)
        note += f" Female speakers come first, and {share}% of errors stay within a sex."
    columns = [
        *(Column("Speaker"), Column("Taken for"), Column("Trials", "number", 0)),
        Column("Share of the speaker's trials (%)", "number"),
    ]
    system = {"System": system_label(best)}
    commonest = [[row.speaker, row.identified_as, row.n_trials, row.share] for row in errors[:5]]
    return [
        Figure(
            "confusion", f"Who is taken for whom by {best.system}", draw_confusion(shares, list(order)), [note], system
        ),
        Table("commonest-errors", f"The commonest errors of {best.system}", columns, commonest, source=system),
    ]


def _keys(run: RunView) -> list[tuple[str, str]]:
    return [(row.system, row.cms) for row in run.leaders(3, *run.recommended, *run.paper_systems)]


def _where(run: RunView) -> str:
    return f" in the {run.environment} environment" if run.environment else ""


def _kappa_cells(row: Row) -> list[object]:
    return [row.kappa, (row.ci_low, row.ci_high), row.band]
