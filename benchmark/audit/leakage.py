"""The leakage audit: how well speakers are identified from what is not their voice, and whether tests were enrolled."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.analysis.deciding import decide_systems
from benchmark.analysis.evaluation import Evaluation
from benchmark.analysis.findings import Findings, FinishedRun
from benchmark.analysis.side_studies import audit_table
from benchmark.analysis.tally import Cells
from benchmark.audit.overlap import Overlap
from benchmark.engine.sampling import sampled
from benchmark.protocol.schema import CLIP
from benchmark.runtime.steps import run_steps
from benchmark.systems.grid import CONTROL

# The checks' mixtures cost far more than an encoder's cosines, so they are sampled sooner than a run's systems are.
AUDITED_SCORES, _TRIALS_EACH = 4_000_000, 8  # but not before speakers have so many trials each


def leakage(finished: FinishedRun) -> Findings:
    task, evaluation, runtime, parts = finished.task, finished.evaluation, finished.runtime, []
    sample = sampled(task, max(AUDITED_SCORES, _TRIALS_EACH * len(task.gallery) ** 2))
    notes = [f"The leakage audit takes {len(sample.trials):,} trials, drawn at random."] * (sample is not task)
    outcomes, failures = decide_systems(sample, list(finished.checks.values()), finished.broken, runtime, "Auditing")
    if outcomes:
        cells = Cells(sample.trials, evaluation.cells.protocol)
        audit = Evaluation(cells, list(outcomes), [*outcomes.values()], evaluation.sexes)
        parts.append(audit_table(audit, [name for name, system in finished.checks.items() if system in outcomes]))
    spectra = replace(finished.checks[CONTROL].classifiers[0], model="")
    ends = run_steps(task, [Overlap(spectra, split) for split in range(len(task.splits))], runtime, "Auditing")
    if len(found := [end["found"] for _, end in ends if not isinstance(end, str)]) == len(task.splits):
        cell = {"check": "overlap", "condition": evaluation.primary.condition, "duration": CLIP}
        parts.append(pd.DataFrame([cell | {"sia": 100 * np.concatenate(found).mean(), "chance": 0}]))
    return Findings({"audit": pd.concat(parts, ignore_index=True)} if parts else {}, notes, failures=failures)
