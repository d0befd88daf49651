"""Asking for an analysis of a study, and waiting for it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from cancerdash.errors import InputError
from cancerdash.study.analyses import Analysis, Result
from cancerdash.ui.widgets import elements, live
from cancerdash.workspace import analyses
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.jobs import shared_runner


def on_request(
    button: str,
    stored: StudyFolder,
    analysis: Analysis[Result],
    *arguments: Any,
    at_once: bool = False,
    repeatable: bool = False,
    **options: Any,
) -> Result | None:
    """The result if it is there. Otherwise None, and on the page a button that starts it, or its progress.

    With `at_once` it starts unasked. A `repeatable` one keeps its button, to be run again with other `options`.
    """
    key, runner = str(analyses.path_of(stored, analysis, *arguments)), shared_runner()

    own = f"{button} {stored.path.name} {Path(key).name}"

    def start() -> None:
        runner.submit(key, analyses.make, str(stored.path), analysis, arguments, options)

    if at_once and not runner.job(key) and analyses.read(stored, analysis, *arguments) is None:
        with suppress(InputError):  # the visitor's one job is taken, so they get the button
            start()
    job = runner.job(key)
    if job and job.active:
        st.caption(f"Running: {button[0].lower()}{button[1:]}.")
        live.watch(key)
        return None
    if job and job.error:
        st.error(elements.plain(job.error), icon=":material/error:")
    result = analyses.read(stored, analysis, *arguments)
    if (result is None or repeatable) and st.button(button, key=own, icon=":material/play_arrow:"):
        with elements.telling_errors():
            start()
            st.rerun()
    return result
