"""One protocol on one corpus, from its plan to its tables."""

from dataclasses import replace

import pandas as pd

from benchmark.analysis import accuracy, agreement, ranking, significance, studies
from benchmark.analysis.claims import claims_table
from benchmark.analysis.evaluation import Evaluation
from benchmark.analysis.identity import cell_name
from benchmark.analysis.tally import Cells
from benchmark.arrays import Arrays
from benchmark.errors import InputError, RunFailed
from benchmark.pipeline.deciding import Decide, Surface
from benchmark.pipeline.exchange import read_scores
from benchmark.pipeline.listings import decisions_table, splits_table
from benchmark.pipeline.plan import Plan
from benchmark.pipeline.preparation import prepare
from benchmark.pipeline.record import extra_data, make_record
from benchmark.pipeline.scatter import Scatter
from benchmark.pipeline.schedule import run_steps
from benchmark.pipeline.survey import survey
from benchmark.pipeline.work import Step
from benchmark.pipeline.workshop import Workshop
from benchmark.protocol.systems import ALPHA, System, inputs_of
from benchmark.results import CONTRACT_TABLES, Results


def run_experiment(plan: Plan, workshop: Workshop) -> Results:
    systems = list(dict.fromkeys([*plan.systems, *plan.audit.values()]))
    with workshop.timed("survey"):
        surveyed = survey(plan, workshop)
    with workshop.timed("features"):
        work, broken = prepare(plan, surveyed, [table for system in systems for table in system.tables], workshop)
    work = replace(work, imported={name: read_scores(path, work) for name, path in plan.score_files.items()})
    cells = Cells(work.trials, plan.protocol)

    causes = {
        s: next((broken[name] for name in inputs_of(s.tables, plan.components) if name in broken), "") for s in systems
    }
    sound = [system for system in systems if not causes[system]]
    with workshop.timed("systems"):
        steps = run_steps(
            work, [*map(Decide, sound), *(_side_studies(sound, cells) if plan.side_studies else ())], workshop
        )
    done = {step: result for step, result in steps.items() if not isinstance(result, str)}
    failed = {s: causes[s] or str(steps[Decide(s)]) for s in systems if Decide(s) not in done}
    if all(system in failed for system in plan.systems):
        raise RunFailed(
            "Every system failed:" + "".join(f"\n  {s.name}: {cause}" for s, cause in list(failed.items())[:10])
        )

    with workshop.timed("statistics"):
        clips = surveyed.design.folds.clips
        sexes = tuple(clips.drop_duplicates("speaker")["sex"])

        def evaluate(chosen: list[System]) -> Evaluation:
            finished = [system for system in chosen if system not in failed]
            return Evaluation(cells, finished, [done[Decide(system)] for system in finished], sexes)

        run, splits = evaluate(plan.systems), splits_table(work, clips)
        tables = _tables(plan, run, done, [extra_data(plan, work, system) for system in run.systems])
        if checks := [check for check, system in plan.audit.items() if system not in failed]:
            tables["audit"] = studies.audit_table(evaluate(list(plan.audit.values())), checks)
        tables |= {"splits": splits, "decisions": decisions_table(run, splits)}
        record = make_record(plan, surveyed, work, run, splits, failed)
    return Results(record, {name: table for name, table in tables.items() if name in CONTRACT_TABLES or len(table)})


def _side_studies(systems: list[System], cells: Cells) -> list[Step]:
    primary, published = cells.primary, [system for system in systems if system.origin == "paper"]
    filled = cells.filled[:, cells.index(primary)[1]]
    names = [
        name
        for name, has in zip(cells.conditions, filled, strict=True)
        if has and name in (primary.condition, "neutral")
    ]
    groups = tuple((name, cells.members(name)) for name in names)
    alphas = [s for s in systems if s.rule == ALPHA and any(s.name == f"{paper.name}-tuned" for paper in published)]
    surfaces = [Surface(system, groups, primary.duration) for system in (*published, *alphas) if system.rule]
    singles = dict.fromkeys(
        table._replace(model="") for s in published for table in s.tables if len(table.streams) == 1
    )
    return [*surfaces, *(Scatter(table, cells.members(primary.condition)) for table in singles)]


def _tables(plan: Plan, run: Evaluation, done: dict[Step, Arrays], extra: list[str]) -> dict[str, pd.DataFrame]:
    scatters = {
        (step.table.feature, step.table.cms): arrays for step, arrays in done.items() if isinstance(step, Scatter)
    }
    surfaces = {step.system: arrays for step, arrays in done.items() if isinstance(step, Surface)}
    primary = ranking.primary_table(run)
    if primary.empty:
        cell = cell_name(run.primary.condition, run.primary.duration)
        raise InputError(f"No system has scores for the cell that ranks ({cell}). Score those trials, or add a system.")
    tables = {
        "sia": accuracy.sia_table(run),
        "per_speaker": accuracy.per_speaker_table(run),
        "significance": significance.significance_table(run),
        "kappa": agreement.kappa_table(run),
        "cross_validation": accuracy.cross_validation_table(run),
        "ranking": ranking.ranking_table(run, primary, extra),
        "primary": primary,
        "confusion": ranking.confusion_table(run),
        "claims": claims_table(run, scatters, plan.manifest.speech),
        "t_replication": significance.replication_table(run),
        "tuning": studies.tuning_table(run),
        "weight_surface": studies.surface_table(surfaces, run.primary.duration),
        "separability": studies.separability_table(scatters, run.primary.condition),
    }
    if plan.protocol.biased:
        tables["bias"] = significance.bias_table(run)
    if plan.protocol.sweep and plan.side_studies:
        tables["gallery_size"] = studies.sweep_table(run)
    return tables
