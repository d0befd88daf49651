"""What an executor is, and the one that runs folds on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait
from dataclasses import dataclass
from multiprocessing import connection
from typing import Any, Protocol, TypeVar

from joblib import cpu_count, wrap_non_picklable_objects
from threadpoolctl import threadpool_limits

from cancerdash.errors import InputError
from cancerdash.progress import listening, send

Task = TypeVar("Task")
Result = TypeVar("Result")
POLL_SECONDS = 0.05


class Executor(Protocol):
    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        """Each task's position and result, as it finishes. `work` travels once a worker, and its events come back."""


@dataclass(frozen=True)
class Processes:
    """A process a core, each on one thread, so that the number of cores never changes a result."""

    workers: int | None = None
    # Forking hands over the imports and the cohort for free, but is safe only on Linux.
    start: str = "fork" if sys.platform == "linux" else "spawn"

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        workers = min(self.workers or cpu_count(), len(tasks))
        with threadpool_limits(1):
            yield from self._in_pool(work, tasks, workers) if workers > 1 else enumerate(map(work, tasks))

    def _in_pool(self, work: Callable[[Any], Any], tasks: Sequence[Any], workers: int) -> Iterator[tuple[int, Any]]:
        torch = sys.modules.get("torch")  # CUDA does not survive a fork
        context = multiprocessing.get_context("spawn" if torch and torch.cuda.is_available() else self.start)
        events = context.SimpleQueue()
        told_to_stop, stop = context.Pipe(duplex=False)
        work = wrap_non_picklable_objects(work)  # a spawned worker gets it pickled, lambdas and all
        with ProcessPoolExecutor(workers, context, _start_worker, (work, events, told_to_stop)) as pool:
            waiting = {}
            try:
                waiting = {pool.submit(_run, task): position for position, task in enumerate(tasks)}
                while waiting:
                    finished, _ = wait(waiting, POLL_SECONDS, FIRST_COMPLETED)
                    while not events.empty():
                        send(events.get())
                    for future in finished:
                        yield waiting.pop(future), future.result()
            except BrokenExecutor:
                raise InputError(
                    "A worker process was stopped, most likely for lack of memory. "
                    "Try again with fewer workers, or select fewer features."
                ) from None
            finally:
                if waiting:
                    stop.send(None)


_work: Callable[[Any], Any]
_events: Any


def _start_worker(work: Callable[[Any], Any], events: Any, told_to_stop: Any) -> None:
    global _work, _events
    _work, _events = work, events
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    os.environ["OMP_NUM_THREADS"] = "1"  # for libraries that are yet to be imported
    threading.Thread(target=_exit_when_unwanted, args=(told_to_stop,), daemon=True).start()
    threadpool_limits(1)


def _exit_when_unwanted(told_to_stop: Any) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    connection.wait([parent.sentinel, told_to_stop])
    os._exit(1)


def _run(task: Any) -> Any:
    with listening(_events.put):
        return _work(task)
