"""Folds on a Dask cluster."""

import queue
import uuid
from asyncio import CancelledError
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from cancerdash.errors import InputError
from cancerdash.progress import Event, Series, listening, send
from cancerdash.study.executors.base import POLL_SECONDS, Executor, Processes, Result, Task
from cancerdash.study.stages import code_version

PATIENCE_SECONDS = 5


def executor_for(workers: int | None = None, scheduler: str | None = None) -> Executor:
    return DaskCluster(scheduler) if scheduler else Processes(workers)


@dataclass(frozen=True)
class DaskCluster:
    address: str

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        with self._client() as client:
            from distributed import KilledWorker

            topic = f"cancerdash-{uuid.uuid4().hex}"
            news: queue.SimpleQueue[Any] = queue.SimpleQueue()
            client.subscribe_topic(topic, lambda stamped: news.put(Event(Series(*stamped[1][0]), *stamped[1][1:])))
            # As a task and not scattered, the work outlives any worker that held it. Each worker fetches it once.
            shared = client.submit(_Parcel(work).open, pure=False)
            waiting = {
                client.submit(_run, shared, _Parcel(task), topic, pure=False): position
                for position, task in enumerate(tasks)
            }
            for future in waiting:
                future.add_done_callback(news.put)
            while waiting:
                try:
                    item = news.get(timeout=POLL_SECONDS)
                except queue.Empty:  # a wait without end cannot be interrupted on Windows
                    continue
                if isinstance(item, Event):
                    send(item)
                elif item.cancelled() or isinstance(item.exception(), KilledWorker):
                    raise InputError(f"The cluster at {self.address} lost the work. Check it, and run the study again.")
                else:
                    yield waiting.pop(item), item.result()

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """Closing the client drops every task that has not begun."""
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise InputError(
                'A scheduler needs Dask. In the project\'s folder, run: pip install ".[cluster]"'
            ) from None
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            try:
                client = Client(self.address, timeout=PATIENCE_SECONDS, set_as_default=False)
            except (OSError, ValueError):
                raise InputError(
                    f"No Dask scheduler answers at {self.address}. Check that, or run `dask scheduler`."
                ) from None
            with client:
                self._check_workers(client)
                yield client

    def _check_workers(self, client: Any) -> None:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler has no workers. Start some with `dask worker {self.address}`.") from None
        if set(client.run(code_version, on_error="return").values()) != {code_version()}:
            raise InputError("The workers need the same cancerdash, scikit-learn and NumPy as this machine.")


@dataclass(frozen=True, eq=False)
class _Parcel:
    """Keeps Dask from looking inside a value for tasks of its own."""

    content: Any

    def open(self) -> Any:
        return self.content


def _run(work: Callable[[Any], Any], task: _Parcel, topic: str) -> Any:
    from distributed import get_worker
    from distributed.worker import thread_state

    worker, key = get_worker(), thread_state.key

    def report(event: Event) -> None:
        if worker.state.tasks[key].state == "cancelled":
            raise CancelledError  # not an Exception, so that no model takes it for a fault of its own
        worker.log_event(topic, [list(event.series), *event[1:]])

    with listening(report), threadpool_limits(1):
        return work(task.content)
