"""The queue of long calls. They run one at a time in a warm worker process, which can always be stopped."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from cancerdash.errors import InputError
from cancerdash.paths import PACKAGE
from cancerdash.progress import PART, Event, Series
from cancerdash.words import duration

FUNCTION = "$function"  # the key under which a function travels to the worker
MOST_ENDED_JOBS = 50  # that are remembered


@dataclass(eq=False)
class Job:
    """A call of a module's function, whose arguments are JSON or other such functions. It leaves its result on disk."""

    function: Callable[..., object]
    arguments: list[Any]
    owner: str = ""
    state: Literal["waiting", "running", "finished", "failed", "cancelled"] = "waiting"
    error: str = ""
    events: list[Event] = field(default_factory=list)
    counting: str = ""  # what its parts are
    parts_done: int = 0
    parts: int = 0
    started: float = 0  # on these parts
    last_part: float = 0

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def seconds_left(self) -> float | None:
        if not self.parts_done:
            return None
        expected = (self.last_part - self.started) * self.parts / self.parts_done
        return max(0, self.started + expected - time.monotonic())

    def hear(self, event: Event) -> None:
        if event.series.per == PART:
            if self.counting and (self.counting != event.series.quantity or event.step < self.parts_done):
                self.started = time.monotonic()
            self.counting = event.series.quantity
            self.parts_done, self.parts, self.last_part = int(event.step), int(event.value), time.monotonic()
        else:
            self.events.append(event)


class Runner:
    def __init__(self) -> None:
        # A shared server sets these: who is asking, as each may have one job at a time, and for how long.
        self.owner: Callable[[], str] = lambda: ""
        self.most_seconds: float | None = None
        self._jobs: dict[str, Job] = {}
        self._changed = threading.Condition()
        self._worker = _start_worker()
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, key: str, function: Callable[..., object], *arguments: Any) -> Job:
        """Queue a job under `key`, unless one is active there already."""
        with self._changed:
            if not (key in self._jobs and self._jobs[key].active):
                self.check_free()
                ended = [other for other, job in self._jobs.items() if not job.active]
                for other in {key, *ended[:-MOST_ENDED_JOBS]}:
                    self._jobs.pop(other, None)
                self._jobs[key] = Job(function, list(arguments), self.owner())
                self._changed.notify()
            return self._jobs[key]

    def check_free(self) -> None:
        with self._changed:
            if (owner := self.owner()) and any(job.active and job.owner == owner for job in self._jobs.values()):
                raise InputError("On this server you can run one job at a time. Wait for yours, or cancel it.")

    def job(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def ahead_of(self, job: Job) -> int:
        with self._changed:
            active = [each for each in self._jobs.values() if each.active]
            return active.index(job) if job in active else 0

    def cancel(self, key: str) -> None:
        """Stop a job. Once this returns, it writes nothing more."""
        with self._changed:
            if (job := self._jobs.get(key)) and job.active:
                if job.state == "running":
                    self._replace_worker()
                job.state = "cancelled"

    def cancel_all_on(self, argument: str) -> None:
        with self._changed:
            for key in [key for key, job in self._jobs.items() if argument in job.arguments]:
                self.cancel(key)

    def _stop_overdue(self, job: Job) -> None:
        with self._changed:
            if job.state == "running":
                self._replace_worker()
                limit = duration(self.most_seconds or 0)
                job.error, job.state = (
                    f"It reached this server's limit of {limit} a job. Try something smaller.",
                    "failed",
                )

    def _replace_worker(self) -> None:
        _kill(self._worker)
        self._worker = _start_worker()

    def close(self) -> None:
        with self._changed:
            for job in self._jobs.values():
                job.state = "cancelled" if job.active else job.state
            _kill(self._worker)

    def _serve(self) -> None:
        while True:
            with self._changed:
                job = self._changed.wait_for(
                    lambda: next((j for j in self._jobs.values() if j.state == "waiting"), None)
                )
                assert job
                if self._worker.poll() is not None:
                    self._worker = _start_worker()
                worker, job.state, job.started = self._worker, "running", time.monotonic()
            limit = threading.Timer(self.most_seconds or threading.TIMEOUT_MAX, self._stop_overdue, (job,))
            limit.daemon = True
            limit.start()
            error = _follow(worker, job)
            limit.cancel()
            with self._changed:
                if job.state == "running":
                    job.error, job.state = error, "failed" if error else "finished"


@cache
def shared_runner() -> Runner:
    """The server's one runner. It outlives any page, so a refresh loses nothing."""
    return Runner()


def _start_worker() -> subprocess.Popen[str]:
    # The folder that holds the package, so that a checkout that is not installed works too.
    command = [sys.executable, "-m", "cancerdash.workspace.worker"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=PACKAGE.parent)


def _follow(worker: subprocess.Popen[str], job: Job) -> str:
    """Hand the job over and listen until it ends. Returns why it failed, or nothing."""
    assert worker.stdin and worker.stdout
    with suppress(OSError, json.JSONDecodeError):  # the worker died, perhaps in the middle of a line
        print(json.dumps([job.function, job.arguments], default=_named), file=worker.stdin, flush=True)
        for message in map(json.loads, worker.stdout):
            if "error" in message:
                return message["error"]
            series, *rest = message["event"]
            job.hear(Event(Series(*series), *rest))
    worker.wait()
    return "The worker process was stopped, perhaps for lack of memory."


def _named(function: Callable[..., object]) -> dict[str, str]:
    return {FUNCTION: f"{function.__module__}:{function.__qualname__}"}


def _kill(worker: subprocess.Popen[str]) -> None:
    # The worker's own children see it go, and follow.
    worker.kill()
    worker.wait()
