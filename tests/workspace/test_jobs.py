"""With the real worker process."""

import psutil
import pytest

import cancerdash
from cancerdash.workspace.jobs import Runner
from cancerdash.workspace.studies import Workspace, train
from tests import cohorts
from tests.waiting import until

LONG = cancerdash.Recipe(models="random-forest:trees=150", repeats=3)


def gone(processes):
    return not [
        each for each in psutil.process_iter(["status"]) if each in processes and each.info["status"] != "zombie"
    ]


@pytest.fixture(scope="module")
def runner():
    yield (runner := Runner())
    runner.close()


@pytest.fixture(scope="module")
def uninterrupted():
    return cancerdash.run(cohorts.table(), LONG).summary


def start(runner, recipe):
    folder = Workspace.at().begin(cohorts.table(), recipe)
    return folder, runner.submit(str(folder.path), train, str(folder.path))


def workers():
    return [
        each for each in psutil.Process().children(recursive=True) if "cancerdash.workspace.worker" in each.cmdline()
    ]


@pytest.mark.parametrize("how", ["cancelled", "worker killed", "fold killed"])
def test_a_stopped_job_leaves_no_process_and_resumes_to_the_same_result(runner, uninterrupted, how):
    folder, job = start(runner, LONG)
    until(lambda: job.parts_done >= 2)
    running = workers()
    if how == "cancelled":
        runner.cancel(str(folder.path))
    else:
        running[0 if how == "worker killed" else -1].kill()
    until(lambda: not job.active and gone(running[how == "fold killed" :]))
    assert not folder.finished
    assert job.state == "cancelled" if how == "cancelled" else "was stopped" in job.error

    again = runner.submit(str(folder.path), train, str(folder.path))
    until(lambda: not again.active)
    assert folder.load().summary == uninterrupted


def test_jobs_wait_their_turn_and_report_each_fold(runner):
    first, _ = start(runner, LONG)
    folder, job = start(runner, cancerdash.Recipe(models="knn", folds=3))
    assert (job.state, runner.ahead_of(job)) == ("waiting", 1)
    runner.cancel_all_on(str(first.path))
    until(lambda: not job.active)
    assert (job.state, job.parts_done, folder.finished) == ("finished", 4, True)
    assert sorted(event.step for event in job.events) == [1, 2, 3]


def test_an_input_error_reaches_the_user(runner, tmp_path):
    job = runner.submit("nothing", train, str(tmp_path))
    until(lambda: not job.active)
    assert "holds no study" in job.error
