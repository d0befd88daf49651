"""Calling a compiled parser in a process of its own: a damaged file can crash one, and would take the server along.

Pickles pass only over the pipes to that process, which is this program with the same rights. No user's file is one.
"""

import faulthandler
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from cancerdash.errors import InputError
from cancerdash.paths import PACKAGE

MOST_SECONDS, MOST_BYTES = 600, 12_000_000_000  # well above what the largest file allowed needs
Result = TypeVar("Result")
_idle: queue.Queue[subprocess.Popen[bytes]] = queue.Queue(4)  # since starting one takes longer than most calls


def run_isolated(function: Callable[..., Result], *arguments: Any, otherwise: str) -> Result:
    """The call's result or `InputError`. Where it fails in any other way, `otherwise` is the message."""
    helper = _helper()
    assert helper.stdin and helper.stdout
    try:
        pickle.dump((function, arguments), helper.stdin, pickle.HIGHEST_PROTOCOL)
        helper.stdin.flush()
        result = pickle.load(helper.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        _dismiss(helper)
        raise InputError(otherwise) from None
    try:
        _idle.put_nowait(helper)
    except queue.Full:
        _dismiss(helper)
    if isinstance(result, InputError):
        raise result
    if result is None:
        raise InputError(otherwise)
    return result


def _helper() -> subprocess.Popen[bytes]:
    with suppress(queue.Empty):
        while (helper := _idle.get_nowait()).poll() is not None:
            _dismiss(helper)
        return helper
    # What parsers print is dropped, as it may quote the file.
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen([sys.executable, "-m", __name__], cwd=PACKAGE.parent, env=one_thread, **pipes)


def _dismiss(helper: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), helper:
        helper.kill()


def _serve() -> None:
    """Until the caller goes, and reading from it fails."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the patient's file
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    while True:
        pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)  # it can end even a loop in compiled code
    try:
        return function(*arguments)
    except InputError as error:
        return error
    except Exception:  # a parser raises whatever it happened to meet
        return None
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
