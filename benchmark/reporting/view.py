"""A run as the report's sections read it. What is missing reads as empty."""

import re
from functools import cached_property
from typing import Any

import pandas as pd

from benchmark.reporting.published import AVERAGE, CLIP, UNBIASED, Place, published_for
from benchmark.results import Results
from benchmark.words import listed

Row = Any  # a named tuple with a table's columns
PAPER = "Paper"
_FOLDERS = re.compile(r"""(?<![^\s'"(=])(?:[A-Za-z]:\\|~?/)(?:[^\s/\\'"]+[/\\]+)+""")


class RunView:
    def __init__(self, results: Results) -> None:
        self._tables = results.tables
        self.record = results.record
        self.protocol = self.record["protocol"]
        self.trials = self.record["trials"]
        self.condition: str = self.trials["primary"]["condition"]
        self.duration: str = self.trials["primary"]["duration"]
        self.n_speakers = len(self.record["gallery"])
        self.published = published_for(self.protocol)
        self.paper_cms = "on" if self.protocol["paper"]["cms"] else "off"
        # Where a table shows one environment only.
        self.environment: str = UNBIASED if self.protocol["biased"] else ""

    def rows(self, table: str, **wanted: object) -> list[Row]:
        """The rows with those values. A list or set stands for any of its items."""
        frame = self._tables[table] if table in self._tables else pd.DataFrame()
        for column, value in wanted.items():
            if len(frame):
                frame = frame[frame[column].isin(value if isinstance(value, list | set) else [value])]
        return list(frame.itertuples(index=False))

    def primary_rows(self, table: str, **wanted: object) -> list[Row]:
        return self.rows(table, **wanted, condition=self.condition, duration=self.duration)

    @cached_property
    def ranking(self) -> list[Row]:
        return self.rows("ranking")

    @cached_property
    def paper_systems(self) -> list[Row]:
        """The best first."""
        return [row for row in self.ranking if row.origin == "paper"]

    def leaders(self, count: int, *others: Row) -> list[Row]:
        """The first rows of the ranking, and those others, in its order."""
        keys = {(row.system, row.cms) for row in (*self.ranking[:count], *others)}
        return [row for row in self.ranking if (row.system, row.cms) in keys]

    @cached_property
    def settings(self) -> list[str]:
        """Of mean subtraction, with the paper's first."""
        return sorted(("off", "on"), key=lambda cms: cms != self.paper_cms)

    def sia(self, place: Place, source: str) -> float | None:
        """`source` is a mean-subtraction setting, or PAPER."""
        return self.published.sia.get(place) if source == PAPER else self._sia.get((*place, source))

    def ran(self, system: str) -> bool:
        return system in self._names

    @cached_property
    def cell_words(self) -> str:
        """The primary cell, as in "3 s of speech, averaged over anger and fear"."""
        amount = "one recording" if self.duration == CLIP else f"{self.duration} s of speech"
        manner = f"averaged over {self.averaged}" if self.condition == AVERAGE else f"in the {self.condition} condition"
        environments = len(self.trials["environments"])
        return f"{amount}, {manner}" + (f", and over {environments} environments" if environments > 1 else "")

    @cached_property
    def averaged(self) -> str:
        return listed([name for name in self.protocol["average"] if name in self.trials["conditions"]])

    def portable(self, text: str) -> str:
        """Free text, such as an error's message, without the folders and addresses of the machine that ran."""
        for private in self._private:
            text = text.replace(private, "…")
        return _FOLDERS.sub("…/", text)

    @cached_property
    def _private(self) -> list[str]:
        values = [*self.record["settings"].values(), self.record.get("mlflow", {}).get("tracking_uri")]
        found = {str(value) for value in values if re.match(r"/.+/|[A-Za-z]:\\|\w+://", str(value))}
        return sorted(found, key=len, reverse=True)

    @cached_property
    def _names(self) -> set[str]:
        return {row.system for row in self.ranking}

    @cached_property
    def _sia(self) -> dict[tuple[str, ...], float]:
        if "sia" not in self._tables:
            return {}
        table = self._tables["sia"]
        keys = zip(*(table[column].tolist() for column in (*Place._fields, "cms")), strict=True)
        return dict(zip(keys, table["sia"].tolist(), strict=True))


def duration_label(duration: str) -> str:
    return "Whole clip" if duration == CLIP else f"{duration} s"


def source_label(source: str) -> str:
    return source if source == PAPER else f"CMS {source}"
