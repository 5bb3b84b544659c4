"""`speakerbench ui`."""

import argparse
import signal
from contextlib import suppress

from benchmark.errors import InputError
from benchmark.tracking import LATEST, RUN_HELP
from benchmark.words import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", default=LATEST, metavar="RUN", help=f"show the runs comparable with this one: {RUN_HELP}"
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: 5000, or a free one if that is taken")


def main(options: argparse.Namespace) -> int:
    import mlflow

    from benchmark.analysis.identity import cell_name, run_title
    from benchmark.tracking.lookup import find_run
    from benchmark.tracking.search import Archive
    from benchmark.tracking.server import HOST, free_port, serving
    from benchmark.tracking.store import is_server, shown_uri
    from benchmark.tracking.view import save_view

    archive, results = Archive(), find_run(options.run).results
    path, count = save_view(archive, results)
    cell = cell_name(**results.record["trials"]["primary"])
    heading = f"{run_title(results.record)}, from {counted(count, 'run')}, ranked by SIA ({cell}):"
    if is_server():
        print(heading, shown_uri().rstrip("/") + path, sep="\n")
        return 0

    port = free_port(options.port)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN):  # nohup
            signal.signal(getattr(signal, name), signal.default_int_handler)
    print("Starting the MLflow UI...", flush=True)
    with suppress(KeyboardInterrupt), serving(mlflow.get_tracking_uri(), port) as server:
        print(heading, f"http://{HOST}:{port}{path}", "Press Ctrl-C to stop.", sep="\n", flush=True)
        raise InputError(f"The MLflow UI stopped by itself, with status {server.wait()}. Start it again.")
    return 0
