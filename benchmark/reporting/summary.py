"""What a run prints: its plan, or its leaders and where to look next."""

import shlex
from pathlib import Path
from typing import Any

from benchmark.analysis.identity import primary_name, published_missing, run_title
from benchmark.corpora.cards import cards, how_to_get
from benchmark.reporting.document import Block, Column, Paragraph, Table
from benchmark.reporting.sections.audit import leak_warning
from benchmark.reporting.view import SIA, SYSTEM, RunView, standing
from benchmark.results import Results
from benchmark.words import counted

_LEADERS = 5


def describe_plan(outline: dict[str, Any]) -> list[Block]:
    facts = outline | {"systems": "\n  ".join([str(len(outline["systems"])), *outline["systems"]]) + "\n"}
    return [Paragraph(f"{name:<12}{value}") for name, value in facts.items()]


def describe_results(results: Results) -> list[Block]:
    run, record = RunView(results), results.record
    assert results.folder is not None
    published = run.paper_systems[:1]
    baseline = "; published" if published_missing(record, results.ranking["system"]) else "; best published"
    rows = [
        [
            row.rank,
            row.system,
            row.cms,
            row.sia,
            (row.ci_low, row.ci_high),
            standing(row) + baseline * (row in published),
        ]
        for row in run.leaders(_LEADERS, *published)
    ]
    size = f"{counted(len(run.ranking), 'system')}, {run.n_speakers} speakers; chance is {100 / run.n_speakers:.1f}%."
    columns = [Column("#", "number", 0), *SYSTEM, *SIA, Column("Against the best")]
    real = [name for name in record["real_corpora"] if not cards()[name].made_from][:1]
    uri = record["mlflow"]["tracking_uri"]
    return [
        Table("leaders", f"{run_title(record)}: {primary_name(record)}", columns, rows, [size]),
        *map(Paragraph, (*record["cautions"], *record["notes"], *record.get("advice", ()))),
        *(Paragraph(warning, "caution") for warning in [leak_warning(run)] if warning),
        *_some("Doubtful labels", record.get("labels", [])),
        *_some("Left out", [f"{each['clip']}: {each['reason']}" for each in record["exclusions"]]),
        *_some("Failed", [f"{each['system']} (cms {each['cms']}): {each['cause']}" for each in record["failures"]]),
        *(
            Paragraph(f"For real speech, {name} serves this protocol. {how_to_get(name)} Runs then use it by default.")
            for name in real * (record["corpus"]["speech"] != "real")
        ),
        Paragraph(f"\nReport:    {results.folder / 'report.html'}"),
        Paragraph(f"MLflow UI: {uri if uri.startswith('http') else _ui_command(uri)}"),
    ]


def _ui_command(uri: str) -> str:
    is_default = uri == f"sqlite:///{Path.cwd() / 'mlflow.db'}"
    return "speakerbench ui" if is_default else f"MLFLOW_TRACKING_URI={shlex.quote(uri)} speakerbench ui"


def _some(title: str, lines: list[str]) -> list[Block]:
    more = [f"and {len(lines) - _LEADERS} more, all listed in run.json and the report"] * (len(lines) > _LEADERS)
    return [Paragraph("\n  ".join([f"{title} ({len(lines)}):", *lines[:_LEADERS], *more]), "caution")] if lines else []
