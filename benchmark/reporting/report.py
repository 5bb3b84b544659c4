"""A run's report."""

from pathlib import Path

from benchmark.results import Results


def write_report(results: Results, folder: Path) -> None:
    (folder / "report.md").write_text(results.ranking.head(30).to_string())
    (folder / "report.html").write_text(results.ranking.head(30).to_html())
