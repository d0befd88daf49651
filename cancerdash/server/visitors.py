"""Who is visiting, whether they may, and where their studies are kept."""

import hashlib
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import streamlit as st

from cancerdash.errors import InputError
from cancerdash.paths import workspace_path
from cancerdash.server import access
from cancerdash.server.guard import COOKIE

DEMO_SECONDS = float(os.environ.get("CANCERDASH_DEMO_SECONDS", 3600))  # without a visit, until a workspace goes

MOST_DEMO_VISITORS = int(os.environ.get("CANCERDASH_DEMO_VISITORS", 60))  # who were seen in the last PRESENT_SECONDS
PRESENT_SECONDS = 600
DEMO_MEGABYTES = float(os.environ.get("CANCERDASH_DEMO_MEGABYTES", 300))  # of one visitor's workspace
ALL_DEMO_MEGABYTES = 20 * DEMO_MEGABYTES

_last_seen: dict[str, float] = {}
_door = threading.Lock()


def check_demo_has_room() -> None:
    """Count the visitor as present, unless the demo is full."""
    visitor, now = name(), time.monotonic()
    with _door:
        for gone in [other for other, seen in _last_seen.items() if now - seen > PRESENT_SECONDS]:
            del _last_seen[gone]
        if visitor not in _last_seen and len(_last_seen) >= MOST_DEMO_VISITORS:
            raise InputError("The demo has as many visitors as it can serve. Try again in a few minutes.")
        _last_seen[visitor] = now


def check_disk() -> None:
    """Before a demo's visitor stores anything more."""
    if access.mode() != "demo":
        return
    if _megabytes(folder()) > DEMO_MEGABYTES:
        raise InputError(f"On this demo your studies are limited to {DEMO_MEGABYTES:g} MB. Delete one to make room.")
    if _megabytes(folder().parent) > ALL_DEMO_MEGABYTES:
        raise InputError("The demo's disk is full. Try again later, when other visitors' studies have expired.")


def _megabytes(path: Path) -> float:
    size = 0
    with suppress(OSError):  # a study may be deleted meanwhile
        for file in path.rglob("*"):
            size += file.stat().st_size
    return size / 1e6


def is_admitted() -> bool:
    return bool(st.user.is_logged_in) and access.is_allowed(st.user.to_dict(), st.secrets["cancerdash"]["allowed"])


def name() -> str:
    """On a shared server, a name for the visitor that gives nothing away."""
    if access.mode() == "sign-in":
        who = f"{st.user['iss']} {st.user['sub']}" if is_admitted() else ""
    else:
        who = st.context.cookies.get(COOKIE, "")
    if not who:
        raise InputError("The server does not know who you are. Allow cookies for it, and load the page again.")
    return hashlib.sha256(who.encode()).hexdigest()[:32]


def folder() -> Path:
    """The visitor's workspace."""
    if access.is_personal():
        return workspace_path()
    path = workspace_path() / ("demo" if access.mode() == "demo" else "people") / name()
    with suppress(OSError):  # it is made with the first study
        os.utime(path)
    return path


@contextmanager
def demo_workspaces_expiring() -> Iterator[None]:
    """Delete each demo workspace when its time is up, and all of them at the end."""
    stopped = threading.Event()

    def sweep(age: float) -> None:
        for path in workspace_path().glob("demo/*") if access.mode() == "demo" else ():
            with suppress(OSError):  # another server got there first
                if time.time() - path.stat().st_mtime >= age:
                    shutil.rmtree(path)

    def keep_sweeping() -> None:
        while not stopped.wait(min(60, DEMO_SECONDS / 4)):
            sweep(DEMO_SECONDS)

    threading.Thread(target=keep_sweeping, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
        sweep(0)
