"""Progress bars, one after another, each with the time that it has left."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable
from datetime import timedelta
from statistics import fmean, median

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TimeElapsedColumn

_LATEST = 50  # tasks of a family, from which its usual time is taken


def open_progress(console: Console) -> Progress:
    columns = ("{task.description}", BarColumn(), "{task.fields[count]}", TimeElapsedColumn(), "{task.fields[left]}")
    return Progress(*columns, console=console, refresh_per_second=4, disable=console.quiet, redirect_stdout=False)


class Forecast:
    """The share of the work that is done, where tasks of one family take about as long as each other."""

    def __init__(self, families: Iterable[Hashable]) -> None:
        self.left, self._spent = Counter(families), 0.0
        self._latest: dict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=_LATEST))
        self._usual: dict[Hashable, float] = {}

    def finish(self, family: Hashable, seconds: float) -> float:
        self.left[family] -= 1
        self._spent += (seconds := max(seconds, 1e-6))
        (latest := self._latest[family]).append(seconds)
        self._usual[family] = fmean(sorted(latest)[:-1] or latest)  # the slowest may have compiled a kernel
        unmet = median(self._usual.values())
        ahead = sum(count * self._usual.get(each, unmet) for each, count in self.left.items())
        return self._spent / (self._spent + ahead)


class Bar:
    def __init__(self, progress: Progress, label: str, families: list[Hashable]) -> None:
        self._progress, self._forecast, self._count = progress, Forecast(families), len(families)
        for earlier in progress.tasks if families else ():
            if earlier.description == label:  # as in each round of a search
                progress.remove_task(earlier.id)
        self._id = progress.add_task(label, total=1, count=f"0/{self._count}", left="") if families else TaskID(-1)
        self._start = progress.get_time()

    def advance(self, family: Hashable = None, seconds: float = 1.0) -> None:
        share, ahead = self._forecast.finish(family, seconds), self._forecast.left.total()
        left = timedelta(seconds=round((self._progress.get_time() - self._start) * (1 - share) / max(share, 1e-4)))
        count = f"{self._count - ahead}/{self._count}"
        self._progress.update(self._id, completed=share, count=count, left=f"about {left} left" if ahead else "")
