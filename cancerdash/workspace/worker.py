"""The process that runs the dashboard's jobs: a line of JSON in for each job, and a line out for each event."""

import gc
import json
import os
import queue
import signal
import threading
from pkgutil import resolve_name
from typing import IO, Any

from cancerdash.errors import InputError, logged
from cancerdash.progress import listening
from cancerdash.workspace.jobs import FUNCTION


def main() -> None:
    # Private copies of the pipes: libraries print, and a forked child closes `sys.stdin`.
    orders, reports = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    # On Windows, loading a compiled library hangs while a thread waits on standard input (NumPy issue 24290).
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C stops the server, and this process follows it
    _warm_up()
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(orders, jobs), daemon=True).start()

    def report(**message: Any) -> None:
        reports.write(json.dumps(message) + "\n")

    while True:
        order = jobs.get()
        try:
            function, arguments = json.loads(order, object_hook=_resolved)
            with listening(lambda event: report(event=event)):
                function(*arguments)
            report(error="")
        except InputError as error:
            report(error=str(error))
        except Exception as error:
            report(error=logged(error))


def _resolved(given: dict[str, Any]) -> Any:
    return resolve_name(given[FUNCTION]) if FUNCTION in given else given


def _receive(orders: IO[str], jobs: queue.SimpleQueue[str]) -> None:
    for line in orders:
        jobs.put(line)
    os._exit(0)  # the server has gone


def _warm_up() -> None:
    from cancerdash.methods.catalogue import BUILT_IN
    from cancerdash.workspace import studies  # noqa: F401

    for method in BUILT_IN:
        if "images" not in method.inputs:
            method.load()
    gc.freeze()  # or each forked worker copies every page that its garbage collector looks at


if __name__ == "__main__":
    main()
