"""The tracking store: MLFLOW_TRACKING_URI, or MLflow's own default, `mlflow.db` in the current folder."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import mlflow
import sqlalchemy
from filelock import FileLock
from mlflow.exceptions import MlflowException
from mlflow.store.db import utils as database
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request

from benchmark.errors import InputError

KIND = "speakerbench.kind"  # the tag that says what a run is:
PROTOCOL_RUN, SYSTEM_RUN, ALL_RUN = "protocol", "system", "all"

_DATABASES = ("sqlite", "postgresql", "mysql", "mssql")


def open_store() -> mlflow.MlflowClient:
    """A client for the store, which is created if it is new and is never migrated."""
    uri, file = mlflow.get_tracking_uri(), store_file()
    logging.getLogger("mlflow.store.db.utils").setLevel(logging.WARNING)
    with store_errors():
        if uri.startswith("http"):  # MLflow's own retries take minutes to give up
            http_request(get_default_host_creds(uri), "/health", "GET", max_retries=1, timeout=15)
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{file}.lock") if file else nullcontext():  # two runs may create it at once
            if file:
                _create(file)
            if uri.startswith(_DATABASES):
                _refuse_other_schema(uri)
            return mlflow.MlflowClient(uri)


def store_file() -> Path | None:
    """The store's file, if it is SQLite."""
    uri = mlflow.get_tracking_uri()
    name = sqlalchemy.make_url(uri).database if uri.startswith("sqlite") else None
    return Path(name).absolute() if name and name != ":memory:" else None


def shown_uri() -> str:
    """The store's address, without a password."""
    uri = mlflow.get_tracking_uri()
    scheme, _, rest = uri.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}" if "@" in rest and scheme != "sqlite" else uri


def experiment_id(client: mlflow.MlflowClient) -> str:
    """The experiment that MLflow's environment variables name, else its default one."""
    if name := os.environ.get("MLFLOW_EXPERIMENT_NAME"):
        found = client.get_experiment_by_name(name)
        return str(found.experiment_id if found else client.create_experiment(name))
    return os.environ.get("MLFLOW_EXPERIMENT_ID", "0")


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except (MlflowException, sqlalchemy.exc.SQLAlchemyError, OSError) as error:
        cause = str(error).splitlines()[0][:300]
        raise InputError(
            f"The MLflow store {shown_uri()} cannot be used: {cause}. Check MLFLOW_TRACKING_URI."
        ) from error


def _create(file: Path) -> None:
    """A new store is built beside its place and then moved there, so that a killed run leaves no half-made one."""
    if not file.exists() or file.stat().st_size == 0:
        draft = file.with_name(f"{file.name}.new")
        draft.unlink(missing_ok=True)
        engine = sqlalchemy.create_engine(sqlalchemy.URL.create("sqlite", database=str(draft)))
        sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF"))
        database._initialize_tables(engine)
        engine.dispose()
        draft.replace(file)


def _refuse_other_schema(uri: str) -> None:
    """MLflow would migrate an older store in place, after which the MLflow that made it could not open it."""
    engine = sqlalchemy.create_engine(uri)
    found = database._get_schema_version(engine)
    engine.dispose()
    if found not in (None, database._get_latest_schema_revision()):
        raise InputError(
            f"The MLflow store {shown_uri()} was made by another version than MLflow {mlflow.__version__}, and is left "
            f"as it is. Launch with that version, set MLFLOW_TRACKING_URI to a new store, or back it up and run "
            f"`mlflow db upgrade {shown_uri()}`."
        )
