import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cancerdash.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """No test touches the user's own studies."""
    monkeypatch.setenv("CANCERDASH_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("CANCERDASH_SAMPLES", str(tmp_path / "downloads"))
    return tmp_path / "workspace"


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data, which holds `data` and `reference`."""
    folder = Path(os.environ.get("CANCERDASH_TEST_DATA", "unset"))
    if not (folder / "data").is_dir():
        pytest.skip("set CANCERDASH_TEST_DATA to the folder of public test data")
    return folder.resolve()


@pytest.fixture
def command(capsys):
    """Run `cancerdash … --json`, and return what it printed."""

    def run(*words):
        status = main([*map(str, words), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must be refused, and return its message."""

    def run(*words):
        status = main([*map(str, words)])
        printed = capsys.readouterr()
        assert (status, printed.out) == (2, "")
        assert "Traceback" not in printed.err
        return printed.err

    return run
