"""The leaders, the paper's systems, and every system."""

from benchmark.analysis.identity import condition_label, is_format_1
from benchmark.reporting.document import Block, Code, Column, Figure, Marked, Section, Source, Table, tidy
from benchmark.reporting.figures.curves import Curve, Scale, draw_curves
from benchmark.reporting.published import AVERAGE, CLIP, Place
from benchmark.reporting.view import (
    LABELLED,
    PAPER,
    SIA,
    STANDING_NOTE,
    SYSTEM,
    Row,
    RunView,
    duration_label,
    source_label,
    standing,
    system_label,
)

_POSTERIORS = (
    "The scores of a fusion by sum or vote are posteriors, already normalised over the gallery. That lowers its EER "
    "by itself, so set it only against other such fusions."
)
_LEADERS = 10
_OPEN = 20  # rows


def leaders(run: RunView) -> Section:
    names = (
        *("A name gives the feature and the model, as in ", Code("mfcc-gmm"), ". A plus joins two features by PCA. "),
        *("Dots fuse several classifiers, by ", Code("vote"), " or weighted ", Code("sum"), ". "),
        "Extra data is what a system learnt from besides the enrolled speech.",
    )
    extended = [row for row in run.ranking if row.origin == "extended"][:5]
    table = Table(
        "leaders-table",
        f"SIA from {run.cell_words}",
        [
            *(Column("Rank", "number", 0), *SYSTEM, Column("Origin"), *SIA),
            *(Column("Behind best (points)", "number"), Column("Against the best"), Column("Extra data")),
        ],
        [
            [*_ranked(row), row.behind_best, standing(row), run.portable(row.extra_data)]
            for row in run.leaders(_LEADERS, *extended, *run.recommended, *run.paper_systems[:1])
        ],
        [
            names,
            "Origin is “paper” for a published system, “grid” for another mix of the papers' parts and “extended” for "
            "the rest. The speaker is the unit of every interval and test.",
            STANDING_NOTE,
        ],
    )
    return Section("Leaders", [table, _paper_systems(run), *_breakdowns(run), *_cells(run), *_curves(run)])


def all_systems(run: RunView) -> Section:
    columns = [Column("Rank", "number", 0), *SYSTEM, Column("Origin"), *SIA, Column("Against the best")]
    table = Table(
        "all-systems",
        f"SIA from {run.cell_words}",
        [*columns, *rank_columns(run), Column("Extra data")],
        [[*_ranked(row), standing(row), *rank_cells(run, row), _has_extra(row)] for row in run.ranking],
        [
            "sia.csv has every condition, duration and sex for each system, and ranking.csv names its extra data.",
            posteriors_note(run, run.ranking),
        ],
        sortable=True,
    )
    return Section("All systems", [table])


def posteriors_note(run: RunView, rows: list[Row]) -> str:
    """In format 1, every EER is of posteriors."""
    fused = any(row.fusion.startswith(("sum", "vote")) for row in rows)
    return _POSTERIORS if fused and not is_format_1(run.record) else ""


def rank_columns(run: RunView) -> list[Column]:
    eer = "EER after a softmax (%)" if is_format_1(run.record) else "EER (%)"
    return [*(Column(f"Top {k} (%)", "number") for k in _ranks(run)), Column(eer, "number")]


def rank_cells(run: RunView, row: Row) -> list[float]:
    return [*(getattr(row, f"rank{k}") for k in _ranks(run)), row.eer]


def _ranks(run: RunView) -> list[int]:
    return [k for k in (2, 3, 5) if k < run.n_speakers]


def _ranked(row: Row) -> list[object]:
    return [row.rank, row.system, row.cms, row.origin, Marked(row.sia, strong=row.rank == 1), (row.ci_low, row.ci_high)]


def _has_extra(row: Row) -> str:
    return "none" if row.extra_data == "none" else "unknown" if row.extra_data.startswith("unknown") else "yes"


def _paper_systems(run: RunView) -> Block:
    found = {(row.system, row.cms): row for row in run.paper_systems}
    columns = [Column("System", "code")]
    for cms in run.settings:
        group = source_label(cms) + (", as in the paper" if cms == run.paper_cms else "")
        columns += [Column(c.title, c.kind, c.digits, group=group) for c in (Column("Rank", "number", 0), *SIA)]
    rows = []
    for system, extra_data in {row.system: row.extra_data for row in run.paper_systems}.items():
        cells: list[object] = [system]
        for row in (found.get((system, cms)) for cms in run.settings):
            cells += [row.rank, row.sia, (row.ci_low, row.ci_high)] if row else [None] * 3
        rows.append([*cells, run.sia(Place(system, run.condition, run.duration), PAPER), run.portable(extra_data)])
    columns += [Column("Paper's SIA (%)", "number", 2, muted=True), Column("Extra data")]
    return tidy(Table("paper-systems", "The paper's systems", columns, rows), _OPEN)


def _breakdowns(run: RunView) -> list[Block]:
    """The best few in every condition and at every duration, those that the paper lacks among them."""
    shown = run.leaders(3, *run.recommended, *run.paper_systems[:1])
    where = f" in the {run.environment} environment" if run.environment else ""
    conditions = {name: (name, run.duration) for name in run.conditions}
    durations = {duration_label(length): (run.condition, length) for length in run.trials["durations"]}
    amount = duration_label(run.duration).lower()
    blocks: list[Block] = []
    for axis, fixed, cells in (("condition", amount, conditions), ("duration", run.condition, durations)):
        columns = [*SYSTEM, *(Column(title, "number", group="SIA (%)") for title in cells)]
        places = [Place("", condition, duration, run.environment) for condition, duration in cells.values()]
        rows = [
            [row.system, row.cms, *(run.sia(place._replace(system=row.system), row.cms) for place in places)]
            for row in shown
        ]
        if len(cells) > 1 and any(cell is not None for row in rows for cell in row[2:]):
            notes = [run.average_note] if AVERAGE in (fixed, *cells) else []
            title = f"SIA by {axis}{where} ({condition_label(run.record, fixed)})"
            source = run.cell("each condition") if axis == "condition" else _each_duration(run)
            blocks.append(tidy(Table(f"by-{axis}", title, columns, rows, notes, source=source)))
    return blocks


def _cells(run: RunView) -> list[Block]:
    """Every condition at every duration, for the best system or the chosen ones."""
    durations = run.trials["durations"]
    rows = [
        [row.system, row.cms, environment, condition, *figures]
        for row in run.leaders(1)
        for environment in run.trials["environments"]
        for condition in run.conditions
        if (figures := [run.sia(Place(row.system, condition, length, environment), row.cms) for length in durations])
        != [None] * len(durations)
    ]
    columns = [*SYSTEM, Column("Environment"), Column("Speech")]
    columns += [Column(duration_label(length), "number", group="SIA (%)") for length in durations]
    table = Table("by-cell", "SIA by condition and duration", columns, rows, [run.average_note], 3, source=LABELLED)
    return [tidy(table, 0)]


def _curves(run: RunView) -> list[Block]:
    timed = dict(enumerate(sorted(set(run.trials["durations"]) - {CLIP}, key=float)))
    curves: dict[str, Curve] = {
        system_label(row): {
            x: run.sia(Place(row.system, run.condition, length, run.environment), row.cms)
            for x, length in timed.items()
        }
        for row in run.leaders(3, *run.recommended, *run.paper_systems[:1])
    }
    if not any(sum(y is not None for y in curve.values()) > 1 for curve in curves.values()):
        return []
    drawing = draw_curves({"": {"": curves}}, Scale("Test speech (s)", dict(timed.items())), "SIA (%)")
    return [Figure("duration-curves", "SIA against the duration", drawing, source=_each_duration(run))]


def _each_duration(run: RunView) -> Source:
    where = f", {run.environment} environment" if run.environment else ""
    return {"Cell": f"{condition_label(run.record, run.condition)}, at each duration{where}"}
