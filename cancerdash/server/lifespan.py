"""Starting and stopping the server."""

import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st

from cancerdash.errors import InputError
from cancerdash.methods.vision import weights
from cancerdash.server import access, memory, visitors
from cancerdash.workspace.jobs import shared_runner

JOB_SECONDS = {"sign-in": 3600, "demo": 300}


def decide_access() -> None:
    """Before anything listens."""
    try:
        access.decide(st.get_option("server.address"), st.secrets if st.secrets.load_if_toml_exists() else {})
    except InputError as error:
        print(f"cancerdash: {error}", file=sys.stderr)
        raise SystemExit(2) from None


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # Idle threads that spin would make a scan take minutes while a study has the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    memory.share_heaps()
    runner, weights.needs_consent = shared_runner(), True
    if not access.is_personal():
        runner.owner = visitors.name
        runner.most_seconds = float(os.environ.get("CANCERDASH_JOB_SECONDS", JOB_SECONDS[access.mode()]))
    # While the browser loads, so that the first click finds them ready.
    threading.Thread(target=_warm_up_all, daemon=True).start()
    with visitors.demo_workspaces_expiring():
        yield
        runner.close()


def warm_up() -> None:
    """Load the engine, or wait for the thread that is loading it: importing it from two ends can deadlock."""
    import_module("cancerdash.ui.warm")


def _warm_up_all() -> None:
    warm_up()
    import_module("shap")  # no screen waits for this, but the first patient's reasons would
    if not access.is_personal():
        # Someone will bring a scan. Loading PyTorch now shows the server's real size at once, and not under load.
        import_module("cancerdash.scan.assess")
