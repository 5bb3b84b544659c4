"""The report as a worker's task. It stands apart so that the worker need not import MLflow."""

from pathlib import Path

from benchmark.results import Results


def report_folder(_: None, folder: Path) -> None:
    from benchmark.reporting.report import write_report

    write_report(Results.load(folder), folder)
