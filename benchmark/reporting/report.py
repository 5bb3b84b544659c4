"""A run's report: which sections it has, and in what order."""

from pathlib import Path

from benchmark.reporting.document import Block, Document, Paragraph, Section, filled
from benchmark.reporting.publish import publish
from benchmark.reporting.sections import comparisons, jawarkar, measures, provenance, shahin, systems
from benchmark.reporting.sections.answer import answer
from benchmark.reporting.sections.audit import audit
from benchmark.reporting.sections.weights import weights
from benchmark.reporting.view import RunView, counted
from benchmark.results import Results

_DESIGNS = {
    "emotional": jawarkar.emotional,
    "whisper": jawarkar.whisper,
    "unbiased": shahin.unbiased,
    "biased": shahin.biased,
}


def write_report(results: Results, folder: Path) -> None:
    """Writes report.html, report.md, tables/ and figures/. It needs neither the audio nor the tracking store."""
    publish(describe(results), folder, "report")


def describe(results: Results) -> Document:
    run = RunView(results)
    statistics = [
        comparisons.significance(run),
        measures.kappa(run),
        measures.cross_validation(run),
        measures.ranks(run),
        measures.confusion(run),
        weights(run),
    ]
    blocks = [
        *answer(run),
        systems.leaders(run),
        Section("Beside the paper", _beside_the_paper(run)),
        provenance.departures(run),
        comparisons.claims(run),
        audit(run),
        Section("Statistics", statistics),
        provenance.this_run(run),
        systems.all_systems(run),
    ]
    title = f"The {run.protocol['name']} protocol on {run.record['corpus']['label']}"
    size = (counted(run.n_speakers, "speaker"), counted(run.trials["folds"], "fold"))
    subtitle = (run.protocol["summary"], *size, run.record.get("started", "")[:10])
    return Document(title, " · ".join(filter(None, subtitle)), blocks)


def _beside_the_paper(run: RunView) -> list[Block]:
    blocks = filled(_DESIGNS[run.published.design](run)) if run.published.design else []
    text = (
        f"The tables and figures of {run.protocol['paper']['citation'].rstrip('.')}, under the paper's numbers. "
        f"“CMS on” and “CMS off” are this run with and without mean subtraction; the paper has it {run.paper_cms}. "
        "“Paper” is the published figure, from the paper's own corpus. A dash is a cell that this run could not fill."
    )
    return [Paragraph(text), *blocks] if blocks else []
