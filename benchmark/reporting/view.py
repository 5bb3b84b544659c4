"""A run as the report's sections read it. What is missing reads as empty."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from benchmark.analysis.identity import (
    averaged,
    cell_name,
    condition_label,
    is_format_1,
    mismatch_name,
    primary_name,
    published_missing,
)
from benchmark.reporting.document import Column, Source
from benchmark.reporting.published import AVERAGE, CLIP, UNBIASED, Place, published_for
from benchmark.results import Results
from benchmark.systems.catalogue import RECOMMENDED
from benchmark.words import listed

Row = Any  # a named tuple with a table's columns
PAPER = "Paper"
SYSTEM = (Column("System", "code"), Column("CMS"))
SIA = (Column("SIA (%)", "number"), Column("95% interval", "interval"))
LABELLED, NO_CELL = {"Cell": "as labelled"}, {"Cell": ""}  # sources, for what spans several cells or has none
UNSEPARATED, BEHIND = "not shown to differ", "behind"
STANDING_NOTE = (
    "“Behind” is significantly worse than some other system, by a simultaneous (max-T) test at 5% that allows for the "
    "number compared. “Not shown to differ” is no tie: with few speakers or many systems, a large gap can stay "
    "unproven. A test of one pair, chosen beforehand, is more sensitive."
)
_FOLDERS = re.compile(r"""(?<![^\s'"(=])(?:[A-Za-z]:\\|~?/)(?:[^\s/\\'"]+[/\\]+)+""")


class RunView:
    def __init__(self, results: Results, chosen: Sequence[str] = ()) -> None:
        """`chosen` names the systems to show, in place of the leaders."""
        self.chosen = list(chosen)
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

    def table(self, name: str, **wanted: object) -> pd.DataFrame:
        """The rows with those values. A list or set stands for any of its items."""
        frame = self._tables[name] if name in self._tables else pd.DataFrame()
        for column, value in wanted.items():
            if len(frame):
                frame = frame[frame[column].isin(value if isinstance(value, list | set) else [value])]
        return frame

    def rows(self, table: str, **wanted: object) -> list[Row]:
        return list(self.table(table, **wanted).itertuples(index=False))

    def primary_rows(self, table: str, **wanted: object) -> list[Row]:
        return self.rows(table, **wanted, condition=self.condition, duration=self.duration)

    @cached_property
    def ranking(self) -> list[Row]:
        return self.rows("ranking")

    @cached_property
    def paper_systems(self) -> list[Row]:
        """The best first."""
        return [row for row in self.ranking if row.origin == "paper"]

    @cached_property
    def recommended(self) -> list[Row]:
        """Each recommended system that ran, at its better setting."""
        return [row for name in RECOMMENDED for row in [each for each in self.ranking if each.system == name][:1]]

    def leaders(self, count: int, *others: Row) -> list[Row]:
        """The chosen systems; or else the first rows of the ranking, and those others. All are in its order."""
        keys = {(row.system, row.cms) for row in (*self.ranking[:count], *others)}
        return [r for r in self.ranking if (r.system in self.chosen if self.chosen else (r.system, r.cms) in keys)]

    def shows(self, *systems: str) -> bool:
        """Whether a row about those systems belongs in the report."""
        return not self.chosen or any(system in self.chosen for system in systems)

    @cached_property
    def source(self) -> dict[str, str]:
        return source_of(self.record)

    def cell(self, condition: str | None = None, duration: str | None = None, environment: str | None = None) -> Source:
        """The source of a table or figure on other trials than those that rank. What is left out is theirs."""
        names = condition_label(self.record, condition or self.condition), duration or self.duration
        return {"Cell": cell_name(*names, self.environment if environment is None else environment)}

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
        conditions = averaged(self.record) if self.condition == AVERAGE else [self.condition]
        manner = f"averaged over {self.averaged}" if conditions[1:] else f"in the {conditions[0]} condition"
        manner = manner.replace("the any condition", "any condition")
        environments = len(self.trials["environments"])
        return f"{amount}, {manner}" + (f", and over {environments} environments" if environments > 1 else "")

    @cached_property
    def averaged(self) -> str:
        return listed(averaged(self.record))

    @cached_property
    def conditions(self) -> list[str]:
        """Those to show. An average of one condition would only repeat it."""
        return [name for name in self.trials["conditions"] if name != AVERAGE or averaged(self.record)[1:]]

    @cached_property
    def average_note(self) -> str:
        """Exactly what `average` is in this run. An average of one condition needs no note."""
        if len(averaged(self.record)) < 2:
            return ""
        if is_format_1(self.record):
            return (
                f"In these format-1 results, the average is each speaker's mean over those of {self.averaged} that "
                "they have at that duration. A new run averages all of them, or gives no average."
            )
        rows = self.rows("sia", sex="all", duration=self.duration, condition=averaged(self.record))
        counts = {row.condition: row.n_speakers for row in rows if row.n_speakers < self.n_speakers}
        fewer = listed([f"{count} for {name}" for name, count in counts.items()])
        return (
            f"The average is the mean of the SIA in {self.averaged}, and is absent where one of them is."
            + f" Each is over the speakers who have it: {fewer} ({duration_label(self.duration).lower()})."
            * bool(fewer)
        )

    @cached_property
    def baseline_words(self) -> str:
        return baseline_words(self.record, [row.system for row in self.paper_systems])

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


def source_of(record: dict[str, Any]) -> dict[str, str]:
    """The corpus's label says when the speech is simulated."""
    source = {"Protocol": record["protocol"]["name"], "Corpus": record["corpus"]["label"], "Cell": primary_name(record)}
    return source | ({"Mismatch": mismatch} if (mismatch := mismatch_name(record)) else {})


def baseline_words(record: dict[str, Any], published: list[str]) -> str:
    """What to call the best of the `published` systems that ran. It is the paper's best only if all did."""
    total = len(record["protocol"]["published"])
    count = total - len(published_missing(record, published))
    if count == total:
        return "the best published system"
    which = f"best of {count}" if count > 1 else "only one"
    return f"the {which} of the paper's {total} systems that ran"


def standing(row: Row) -> str:
    """What is known of a system against the best. A test that finds no difference shows no tie."""
    return "best" if row.rank == 1 else UNSEPARATED if row.tied_with_best else BEHIND


def duration_label(duration: str) -> str:
    return "Whole clip" if duration == CLIP else f"{duration} s"


def system_label(row: Row) -> str:
    return f"{row.system}, CMS {row.cms}"


def source_label(source: str) -> str:
    return source if source == PAPER else f"CMS {source}"
