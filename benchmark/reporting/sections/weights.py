"""Fusion weights and the SPHMM's α: what was chosen, and how much it matters."""

import numpy as np

from benchmark.analysis.identity import cell_name, condition_label
from benchmark.reporting.cells import number
from benchmark.reporting.document import Block, Column, Figure, Paragraph, Section, Table, tidy
from benchmark.reporting.figures.curves import Scale, draw_curves
from benchmark.reporting.figures.maps import draw_triangles
from benchmark.reporting.view import SYSTEM, Row, RunView, duration_label, source_label

_ON_TEST = "The figure is read off the test trials, so its highest point is optimistic and chooses nothing."


def weights(run: RunView) -> Section:
    """With each surface that is not among the paper's figures."""
    drawn = {"emotional": run.published.systems(*run.published.tables), "whisper": [], "": []}
    elsewhere = drawn.get(run.published.design, ["lfpc-sphmm-tuned"])
    surfaces = dict.fromkeys(row.system for row in run.rows("weight_surface") if row.system not in elsewhere)
    figures: list[Block] = []
    for index, system in enumerate(surfaces, 1):
        figures += surface_figure(run, f"weights-{index}", f"SIA over the weights of {system}", system, run.condition)
    return Section("Weights", [*_chosen(run), *figures])


def surface_figure(run: RunView, name: str, title: str, system: str, condition: str) -> list[Block]:
    """A triangle for three weights, and a curve in every condition for two."""
    rows = run.rows("weight_surface", system=system)
    members = rows[0].members.split() if rows else []
    if len(members) == 2:
        return [_curve(run, name, title, rows, members)]
    own = {cms: [row for row in rows if (row.cms, row.condition) == (cms, condition)] for cms in run.settings}
    if len(members) != 3 or not any(own.values()):
        return []
    panels = {
        source_label(cms): np.array([(row.weight_1, row.weight_2, row.weight_3, row.sia) for row in chosen])
        for cms, chosen in own.items()
        if chosen
    }
    source = {"Cell": cell_name(condition_label(run.record, condition), run.duration)}
    fixed = next(list(each["weights"].values()) for each in run.record["systems"] if each["system"] == system)
    note = (
        f"Trials: {condition}, {duration_label(run.duration).lower()}. A corner gives all the weight to one "
        f"classifier, and each triangle has its own scale. {_ON_TEST}"
    )
    return [Figure(name, title, draw_triangles(panels, members, fixed), [note], source)]


def _curve(run: RunView, name: str, title: str, rows: list[Row], members: list[str]) -> Figure:
    panel: dict[str, dict[str, dict[float, float]]] = {source_label(cms): {} for cms in run.settings}
    for row in rows:
        panel[source_label(row.cms)].setdefault(row.condition, {})[row.weight_2] = row.sia
    label, note = f"Weight of {members[1]}", _ON_TEST
    if members[1] == "prosodic":
        label = "α, the weight of the prosodic score"
        note = f"α = 0 is the HMM, and the paper's system has α = 0.5. {note}"
    scale = Scale(label, {tick: f"{tick:g}" for tick in (0, 0.25, 0.5, 0.75, 1)})
    return Figure(
        name,
        title,
        draw_curves({"": panel}, scale, "SIA (%)"),
        [note],
        {"Cell": cell_name("as labelled", run.duration)},
    )


def _chosen(run: RunView) -> list[Block]:
    stems = {(row.feature, row.model) for row in run.paper_systems}
    kin = [row for row in run.ranking if (row.feature, row.model) in stems and "sum" not in row.fusion]
    shown = [row for row in run.leaders(5, *kin) if row.weights_decide >= 0]
    if not shown:
        return []
    fixed = {(each["system"], each["cms"]): each["weights"] for each in run.record["systems"]}
    tuned = run.rows("tuning", chosen=True, system={row.system for row in shown})
    rows = []
    for row in shown:
        own = fixed.get((row.system, row.cms), {})
        choices = [("fixed", own)] if own else []
        for trial in (trial for trial in tuned if (trial.system, trial.cms) == (row.system, row.cms)):
            values = {name: getattr(trial, f"weight_{i + 1}") for i, name in enumerate(trial.members.split())}
            choices.append((f"tuned for group {trial.group}", values))
        for how, values in choices:
            words = ", ".join(f"{name} {number(value, 2)}" for name, value in values.items())
            rows.append([row.system, row.cms, row.weights_decide, how, words])
    columns = [*SYSTEM, Column("Weights decide (% of trials)", "number"), Column("Set"), Column("Weights")]
    text = (
        "Weights can change an answer only where the classifiers disagree (under a vote, where all three do). "
        f"For {shown[0].system} that is {number(shown[0].weights_decide)}% of trials. "
        "Tuned weights are chosen for each group of speakers on the other groups' trials, never on its own."
    )
    return [Paragraph(text), tidy(Table("weights", "The weights, and how often they decide", columns, rows, keys=3))]
