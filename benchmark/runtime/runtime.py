"""What every stage of a run works with: the cache, the workers, the progress bars and the clock."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rich.console import Console
from rich.progress import Progress

from benchmark.runtime.cache import Cache
from benchmark.runtime.executor import Executor, Job, UnderWay, one_thread, open_executor
from benchmark.runtime.progress import Bar, open_progress
from benchmark.runtime.recent import remembered
from benchmark.runtime.user_code import release_user_code
from benchmark.settings import Settings, cache_limit

_CLOCK_SLACK = 2  # seconds; some file systems keep coarse times


@dataclass
class Runtime:
    cache: Cache
    executor: Executor
    progress: Progress
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # of each stage, by the wall clock
    busy: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # of the steps, over all workers
    computed: Counter[str] = field(default_factory=Counter)  # jobs that were not in the cache
    watch: Callable[[], None] = lambda: None  # called as each job ends; it may raise to stop the run

    def map(self, label: str, shared: Any, jobs: Sequence[Job], local: bool = False) -> Iterator[tuple[int, Any]]:
        """Each job's index and result as they finish, under a progress bar. Workers start on the jobs at once."""
        advance, waiting = self.counter(label, len(jobs)), deque(enumerate(jobs))
        under_way = UnderWay(self.executor, shared, local)

        def fill() -> None:
            while waiting and under_way.has_room:
                under_way.start(*waiting.popleft())

        def results() -> Iterator[tuple[int, Any]]:
            while under_way.count:
                ended = under_way.next_ended()
                advance()
                yield ended
                fill()

        fill()
        return results()

    def counter(self, label: str, count: int) -> Callable[[], None]:
        """A function to call as each of `count` things is done."""
        bar = Bar(self.progress, label, [None] * count)

        def advance() -> None:
            bar.advance()
            self.count(label)

        return advance

    def count(self, label: str) -> None:
        self.computed[label] += 1
        self.watch()

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start

    def next_run(self) -> Runtime:
        """The same workers, with fresh bars and clock."""
        for bar in self.progress.task_ids:
            self.progress.remove_task(bar)
        return Runtime(self.cache, self.executor, self.progress)


@contextmanager
def open_runtime(settings: Settings, console: Console, trim: bool = True) -> Iterator[Runtime]:
    """`trim` cuts the cache to its limit at the end, which takes a second where it is large."""
    cache, most_bytes, start = Cache(settings.cache_dir), cache_limit(), time.time()
    with (
        open_executor(settings.jobs, settings.scheduler) as executor,
        open_progress(console) as progress,
        one_thread(),  # this process too may compute, where an entry is damaged
    ):
        try:
            yield Runtime(cache, executor, progress)
        finally:
            remembered.cache_clear()
            release_user_code()
    if trim:
        cache.trim(most_bytes, start - _CLOCK_SLACK)
