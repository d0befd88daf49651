"""With a real scheduler and two real workers, on loopback."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from cancerdash.errors import InputError
from cancerdash.paths import SCHEDULER
from cancerdash.progress import DONE, listening
from cancerdash.study import engine
from cancerdash.study.executors import dask_cluster
from cancerdash.study.executors.base import Processes
from cancerdash.study.executors.dask_cluster import DaskCluster
from cancerdash.study.recipe import Recipe
from cancerdash.workspace.studies import Workspace, train
from tests import cohorts
from tests.browser.driver import free_port

distributed = pytest.importorskip("distributed")
RECIPE = Recipe(models=["logistic", "random-forest:trees=20"], tune="gwo:wolves=3,iterations=2", folds=4, repeats=2)


def dask(*words):
    command = [
        sys.executable,
        "-m",
        "dask",
        *words,
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
    ]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def running():
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    scheduler = dask("scheduler", f"--port={port}")
    workers = [dask("worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, [*workers, scheduler], client
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def local():
    return engine.run(cohorts.table(), RECIPE, executor=Processes()).summary


def test_results_equal_the_local_ones_and_progress_comes_back(running, local):
    events = []
    with listening(events.append):
        assert engine.run(cohorts.table(), RECIPE, executor=DaskCluster(running[0])).summary == local
    assert [event.step for event in events if event.series == DONE] == list(range(10))
    assert {event.series.quantity for event in events} >= {"Fitness", "Held-out AUC"}


def test_the_command_and_the_servers_setting_use_it(running, command, monkeypatch):
    address, _, client = running
    words = "train", "wdbc", "--model=knn", "--folds=3", "--permutations=5"

    def tasks_run():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_run()
    on_cluster = command(*words, "--scheduler", address, "--workspace", Workspace.at().path / "other")
    assert (after := tasks_run()) > before + 4
    assert on_cluster["models"] == command(*words)["models"]
    monkeypatch.setenv(SCHEDULER, address)
    train(Workspace.at().begin(cohorts.table(), Recipe(models="knn", folds=3)).path)
    assert tasks_run() >= after + 4


def test_cancelling_stops_even_a_search_that_has_begun(running):
    def cancel(event):
        if event.series.quantity == "Fitness":
            raise KeyboardInterrupt

    address, _, client = running
    endless = Recipe(models="ann", tune="gwo:iterations=1000,wolves=30")
    with listening(cancel), pytest.raises(KeyboardInterrupt):
        engine.run(cohorts.table(), endless, executor=DaskCluster(address))
    deadline = time.monotonic() + 120
    while any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_worker_killed_in_the_middle_costs_only_time(running, local):
    address, workers, _ = running
    with listening(lambda event: event.series == DONE and event.step == 2 and workers[0].kill()):
        assert engine.run(cohorts.table(), RECIPE, executor=DaskCluster(address)).summary == local
    assert workers[0].wait(timeout=10)


def test_a_scheduler_killed_in_the_middle_gets_a_clear_message(running):
    address, (*_, scheduler), client = running
    client.close()
    kill = listening(lambda event: event.series == DONE and event.step == 1 and scheduler.kill())
    with kill, pytest.raises(InputError, match="lost the work"):
        engine.run(cohorts.table(), RECIPE, executor=DaskCluster(address))


def test_an_unreachable_scheduler_gets_a_clear_message(monkeypatch):
    monkeypatch.setattr(dask_cluster, "PATIENCE_SECONDS", 0.5)
    with pytest.raises(InputError, match="No Dask scheduler answers at"):
        engine.run(cohorts.table(), RECIPE, executor=DaskCluster(f"127.0.0.1:{free_port()}"))
