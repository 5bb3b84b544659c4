"""Writes a run to MLflow: a parent for the protocol, and a child for each system and mean-subtraction setting."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag
from mlflow.utils.mlflow_tags import MLFLOW_DATASET_CONTEXT, MLFLOW_PARENT_RUN_ID, MLFLOW_SOURCE_NAME

from benchmark.errors import InputError
from benchmark.results import Results
from benchmark.tracking.store import (
    ALL_RUN,
    KIND,
    PROTOCOL_RUN,
    SYSTEM_RUN,
    experiment_id,
    open_store,
    shown_uri,
    store_errors,
    store_file,
)

_FIGURES = {
    "primary_sia": "sia",
    "primary_ci_low": "ci_low",
    "primary_ci_high": "ci_high",
    "rank": "rank",
    "rank5_accuracy": "rank5",
    "eer": "eer",
}
_GENERATED_NAME = re.compile(r"[a-z]+-[a-z]+-\d+")  # what MLflow calls a run that the user did not name


def metric_name(*parts: str) -> str:
    """Parts joined by slashes. What MLflow refuses in a name is written as its code point, so that names stay apart."""
    return "/".join(
        re.sub(r"[^\w .-]|^\.|_(?=x[0-9a-f]+_)", lambda m: f"_x{ord(m[0]):x}_", part)[:100] for part in parts if part
    )


def sia_metric(environment: str, condition: str, duration: str) -> str:
    return metric_name("sia", environment, condition, duration if duration == "clip" else f"{duration}s")


@dataclass
class Parent:
    client: MlflowClient
    experiment: str
    run_id: str
    status: str = "FINISHED"

    @property
    def address(self) -> dict[str, str]:
        return {"tracking_uri": shown_uri(), "experiment_id": self.experiment, "run_id": self.run_id}

    def log_systems(self, results: Results, advance: Callable[[], None]) -> None:
        """A child is created only now that its results exist."""
        record, cells = results.record, _cells(results)
        about = {(system["system"], system["cms"]): system for system in record["systems"]}
        tuned = (
            results.tuning[results.tuning["chosen"]]
            if "tuning" in results.tables
            else pd.DataFrame(columns=["system", "cms"])
        )
        chosen = dict(list(tuned.groupby(["system", "cms"])))
        for row in results.ranking.iloc[::-1].to_dict("records"):  # the UI lists the latest first
            key = row["system"], row["cms"]
            params = {
                name: row[name] for name in ("system", "feature", "model", "fusion", "origin", "cms", "extra_data")
            }
            params |= about[key]["parameters"] | {metric_name("weight", m): w for m, w in about[key]["weights"].items()}
            metrics = cells[key] + [(name, row[column], 0) for name, column in _FIGURES.items()]
            metrics += _tuned_weights(chosen[key]) if key in chosen else []
            name = f"{row['system']}, cms {row['cms']}: {record['protocol']['name']} on {record['corpus']['label']}"
            tags = _tags(record, SYSTEM_RUN) | {MLFLOW_PARENT_RUN_ID: self.run_id}
            with store_errors():
                run_id = self.client.create_run(self.experiment, tags=tags, run_name=name).info.run_id
                self._log(run_id, record, metrics, params, {})
                _terminate(self.client, run_id, "FINISHED")
            advance()

    def log_results(self, results: Results) -> None:
        """The headline figures and the files. Settings go under `resolved.`, as the launcher has logged its own."""
        record, best = results.record, results.ranking.iloc[0]
        metrics = _cells(results)[best["system"], best["cms"]] + [
            (name, best[column], 0) for name, column in _FIGURES.items() if name != "rank"
        ]
        metrics += [("best_paper_sia", results.ranking.loc[results.ranking["origin"] == "paper", "sia"].max(), 0)]
        metrics += [("systems", len(results.ranking), 0), ("failed_systems", len(record["failures"]), 0)]
        resolved = {
            "protocol": record["protocol"]["name"],
            "corpus": record["corpus"]["name"],
            "speakers": len(record["gallery"]),
        }
        resolved |= {
            "folds": record["trials"]["folds"],
            "split": record["trials"]["split"],
            "rate": record["corpus"]["rate"],
        }
        params = {
            f"resolved.{name}": value
            for name, value in (record["settings"] | resolved).items()
            if value not in (None, ())
        }
        params |= {f"version.{name}": value for name, value in record["versions"].items()}
        tags = _tags(record, PROTOCOL_RUN) | {"best_system": best["system"], "best_cms": best["cms"]}
        with store_errors():
            self.client.log_artifacts(self.run_id, str(results.folder))
            self._log(self.run_id, record, metrics, params, tags)
        self.status = "FAILED" if record["failures"] else "FINISHED"

    def _log(
        self,
        run_id: str,
        record: dict[str, Any],
        metrics: list[tuple[str, float, int]],
        params: dict[str, Any],
        tags: dict[str, str],
    ) -> None:
        now, corpus = int(1000 * time.time()), record["corpus"]
        self.client.log_batch(
            run_id,
            [Metric(name, float(value), now, step) for name, value, step in metrics if value == value],
            [Param(name, str(value)[:6000]) for name, value in params.items() if value != ""],
            [RunTag(name, value) for name, value in tags.items()],
        )
        source = json.dumps({"uri": record["settings"]["corpus"]})
        dataset = Dataset(
            corpus["label"][:500], corpus["digest"], "local", source, profile=json.dumps({"clips": corpus["n_clips"]})
        )
        self.client.log_inputs(run_id, [DatasetInput(dataset, [InputTag(MLFLOW_DATASET_CONTEXT, "evaluation")])])


class Tracker:
    """Under `mlflow run`, the first parent is the launcher's own run."""

    def __init__(self) -> None:
        self._client = open_store()
        with store_errors():
            launched = os.environ.pop("MLFLOW_RUN_ID", None)
            self._launched = self._client.get_run(launched) if launched else None
            self._experiment = self._launched.info.experiment_id if self._launched else experiment_id(self._client)

    @property
    def launch_folder(self) -> Path:
        """The current folder; but `mlflow run <git URL>` works in a temporary clone, so there it is the store's."""
        source = self._launched.data.tags.get(MLFLOW_SOURCE_NAME, ".") if self._launched else "."
        file = store_file()
        return file.parent if file and Path(source).resolve() != Path.cwd().resolve() else Path.cwd()

    @contextmanager
    def parent(self, name: str, above: Parent | None = None, nests: bool = False) -> Iterator[Parent]:
        with store_errors():
            run, self._launched = self._launched, None
            if run is None:
                tags = {MLFLOW_PARENT_RUN_ID: above.run_id} if above else {}
                run = self._client.create_run(self._experiment, tags=tags, run_name=name)
            elif _GENERATED_NAME.fullmatch(run.info.run_name or ""):
                self._client.update_run(run.info.run_id, name=name)
            if nests:
                self._client.set_tag(run.info.run_id, KIND, ALL_RUN)
        parent = Parent(self._client, self._experiment, run.info.run_id)
        try:
            yield parent
        except BaseException as error:
            with suppress(InputError):
                self._end(parent, "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED")
            raise
        self._end(parent, parent.status)

    def _end(self, parent: Parent, status: str) -> None:
        with store_errors():
            _terminate(self._client, parent.run_id, status)


def _terminate(client: MlflowClient, run_id: str, status: str) -> None:
    with redirect_stdout(StringIO()):  # through a server, MLflow prints two links for every run that ends
        client.set_terminated(run_id, status)


def _tags(record: dict[str, Any], kind: str) -> dict[str, str]:
    primary = record["trials"]["primary"]
    return {
        KIND: kind,
        "protocol": record["protocol"]["name"],
        "corpus": record["corpus"]["label"],
        "speech": record["corpus"]["speech"],
        "trials": record["trials"]["digest"],
        "primary_cell": sia_metric("", primary["condition"], primary["duration"]).removeprefix("sia/"),
    }


def _cells(results: Results) -> dict[tuple[str, str], list[tuple[str, float, int]]]:
    """Each system's SIA in every cell, and as a curve over the duration in the primary condition."""
    sia, primary = results.sia[results.sia["sex"] == "all"], results.record["trials"]["primary"]["condition"]
    cells: dict[tuple[str, str], list[tuple[str, float, int]]] = {}
    for system, cms, *cell, value in sia[["system", "cms", "environment", "condition", "duration", "sia"]].to_numpy(
        object
    ):
        metrics = cells.setdefault((system, cms), [])
        metrics.append((sia_metric(*cell), value, 0))
        if cell[1] == primary and cell[2].isdecimal():
            metrics.append((metric_name("by_seconds", *cell[:2]), value, int(cell[2])))
    return cells


def _tuned_weights(chosen: pd.DataFrame) -> list[tuple[str, float, int]]:
    """The step is the held-out group of speakers."""
    return [
        (metric_name("weight", member), row[f"weight_{index + 1}"], row["group"])
        for row in chosen.to_dict("records")
        for index, member in enumerate(row["members"].split())
    ]
