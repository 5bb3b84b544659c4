"""Finds runs in the tracking store, and reads their results from its artifacts."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.entities import PagedList
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from benchmark.errors import InputError
from benchmark.results import RECORD, Results
from benchmark.tracking import ALL_RUN, GROUP, KIND, PROTOCOL_RUN, SYSTEM_RUN
from benchmark.tracking.store import open_store, shown_uri, store_errors

PAGE = 1_000
_PROTOCOL_RUNS = f"tags.`{KIND}` = '{PROTOCOL_RUN}'"


class Archive:
    """The store, for reading. Its filters hold only constants and hex digits, and never a user's text."""

    def __init__(self) -> None:
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        self.client = open_store(create=False)

    def finished(self) -> Iterator[Run]:
        """The finished, undeleted protocol runs of every experiment, the latest first."""
        return self._search(f"{_PROTOCOL_RUNS} AND attributes.status = 'FINISHED'")

    def latest(self) -> Run:
        if (run := next(self.finished(), None)) is None:
            raise InputError(f"The MLflow store {shown_uri()} has no finished run. Make one with `speakerbench run`.")
        return run

    def group(self, key: str) -> list[Run]:
        """The protocol runs with that `group_key`, in any state, the latest first."""
        return list(self._search(f"{_PROTOCOL_RUNS} AND tags.`{GROUP}` = '{hex_digits(key)}'", ViewType.ALL))

    def by_prefix(self, prefix: str) -> Run:
        found = list(self._search(f"attributes.run_id LIKE '{hex_digits(prefix)}%'", ViewType.ALL))
        if not found:
            raise InputError(
                f"No run id starts with {prefix} in {shown_uri()}. `speakerbench leaderboard` shows the ids. For a run "
                "in another store, set MLFLOW_TRACKING_URI."
            )
        if len(found) > 1:
            listed = "".join(f"\n  {run.info.run_id}  {run.info.run_name}" for run in found[:10])
            raise InputError(f"{len(found)} run ids start with {prefix}. Give more of the one that you mean:{listed}")
        return found[0]

    def protocol_runs(self, run: Run) -> list[Run]:
        """The run itself; or a system's parent; or the runs under `--protocol all`."""
        kind = run.data.tags.get(KIND)
        if kind == SYSTEM_RUN:
            return [self.by_prefix(run.data.tags[MLFLOW_PARENT_RUN_ID])]
        if kind == ALL_RUN:
            below = f"{_PROTOCOL_RUNS} AND tags.`{MLFLOW_PARENT_RUN_ID}` = '{hex_digits(run.info.run_id)}'"
            return list(self._search(below))[::-1] or [run]
        return [run]

    def results(self, run: Run) -> Results:
        """From the run's artifacts, each fetched when first used. If they are gone, from its --out folder."""
        name = f"Run {run.info.run_id[:8]} ({run.info.run_name})"
        if "systems" not in run.data.metrics:
            raise InputError(f"{name} holds no results; its status is {run.info.status}. Name a finished protocol run.")
        artifacts = _Artifacts(self.client, run.info.run_id)
        try:
            artifacts.fetch(RECORD)
        except InputError as error:
            with suppress(InputError, KeyError):
                kept = Results.load(run.data.params["resolved.out"])
                if kept.record["mlflow"]["run_id"] == run.info.run_id:
                    return kept
            raise InputError(f"{name}: {error}") from error
        stored = Results.load(artifacts.folder)
        stored.record["mlflow"]["run_id"] = run.info.run_id  # a run that is copied between stores gets a new id
        artifacts.tables = stored.tables
        return replace(stored, tables=artifacts)

    def _search(self, condition: str, view: int = ViewType.ACTIVE_ONLY) -> Iterator[Run]:
        with store_errors():
            pages = [self.client.search_experiments(view, PAGE)]
            while pages[-1].token:
                pages.append(self.client.search_experiments(view, PAGE, page_token=pages[-1].token))
            experiments = [experiment.experiment_id for page in pages for experiment in page]
            runs: PagedList[Run] | None = None
            while experiments and (runs is None or runs.token):
                token = None if runs is None else runs.token
                runs = self.client.search_runs(experiments, condition, view, PAGE, ["attributes.end_time DESC"], token)
                yield from runs


def hex_digits(text: str) -> str:
    """The text, which is safe inside a filter."""
    if not re.fullmatch("[0-9a-f]+", text):
        raise InputError(f"{text!r} is not an MLflow run id. `speakerbench leaderboard` shows the ids.")
    return text


class _Artifacts(Mapping[str, pd.DataFrame]):
    """A run's tables, by way of a temporary folder that lasts as long as they do."""

    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self._client, self._run_id = client, run_id
        self.folder = Path(tempfile.mkdtemp(prefix="speakerbench-"))
        self.tables: Mapping[str, pd.DataFrame] = {}
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def fetch(self, file: str) -> None:
        try:
            if not (self.folder / file).exists():
                self._client.download_artifacts(self._run_id, file, str(self.folder))
        except (MlflowException, OSError) as error:
            raise InputError(
                f"{file} cannot be read from the artifacts of {shown_uri()}. If they were moved, put them back, or "
                "name the run by its --out folder."
            ) from error

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name in self.tables:
            self.fetch(f"{name}.csv")
        return self.tables[name]

    def __contains__(self, name: object) -> bool:
        return name in self.tables

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    def __len__(self) -> int:
        return len(self.tables)
