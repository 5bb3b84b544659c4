"""Adds many finished runs to a SQLite store in one transaction, where MLflow's client takes a dozen for each run.

It relies on MLflow's schema, whose revision `open_store` has checked. Each run is modelled on one that the client
wrote, and a test holds the two ways to the same rows.
"""

import sqlite3
import uuid
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from mlflow.utils.mlflow_tags import MLFLOW_RUN_NAME

from benchmark.tracking.entries import Entry

_WAIT_SECONDS = 60  # for another process's write

Row = dict[str, Any]


def add_siblings(file: Path, model_id: str, entries: list[Entry]) -> None:
    """The new runs have the experiment, parent, status and dataset of the run `model_id`. All are added, or none."""
    with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS)) as database, database:
        database.row_factory = sqlite3.Row
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("BEGIN IMMEDIATE")

        def select(table: str, column: str, value: str) -> list[Row]:
            return [dict(row) for row in database.execute(f"SELECT * FROM {table} WHERE {column} = ?", (value,))]

        [run], [dataset] = select("runs", "run_uuid", model_id), select("inputs", "destination_id", model_id)
        dataset_tags = select("input_tags", "input_uuid", dataset["input_uuid"])
        tags = {row["key"]: row["value"] for row in select("tags", "run_uuid", model_id)}

        tables: dict[str, list[Row]] = defaultdict(list)
        for number, entry in enumerate(entries, 1):
            run_id, input_id, now = uuid.uuid4().hex, uuid.uuid4().hex, run["start_time"] + number  # keeps their order
            place = run["artifact_uri"].replace(model_id, run_id)
            own = {"run_uuid": run_id, "name": entry.name, "artifact_uri": place, "start_time": now, "end_time": now}
            tables["runs"].append(run | own)
            tables["inputs"].append(dataset | {"input_uuid": input_id, "destination_id": run_id})
            tables["input_tags"] += [row | {"input_uuid": input_id} for row in dataset_tags]
            tables["tags"] += _pairs(run_id, tags | entry.tags | {MLFLOW_RUN_NAME: entry.name})
            tables["params"] += _pairs(run_id, entry.params)
            metrics = [
                {"run_uuid": run_id, "key": key, "value": value, "step": step, "timestamp": now, "is_nan": False}
                for key, value, step in sorted(entry.metrics, key=lambda metric: metric[2])
            ]
            tables["metrics"] += metrics
            tables["latest_metrics"] += {row["key"]: row for row in metrics}.values()  # each name at its last step
        for table, rows in tables.items():
            if rows:
                columns, places = ", ".join(rows[0]), ", ".join(f":{column}" for column in rows[0])
                database.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", rows)


def _pairs(run_id: str, values: dict[str, str]) -> list[Row]:
    return [{"run_uuid": run_id, "key": key, "value": value} for key, value in values.items()]
