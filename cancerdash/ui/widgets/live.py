"""Watching a job run."""

import time
from collections.abc import Callable, Mapping

import streamlit as st

from cancerdash.report.charts import diagnostics
from cancerdash.report.charts.style import Pen, pens
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.widgets import elements
from cancerdash.words import count, duration
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.jobs import Job, shared_runner

REDRAW_SECONDS, CHARTS_AFTER_SECONDS = 0.5, 1.5
QUEUED_SECONDS, NEAR_THE_FRONT = 3, 2  # a whole class that asked twice a second would slow every screen
MOST_CHARTS = 6


def watch(
    key: str, ready: Callable[[], bool] = lambda: False, line_pens: Mapping[str, Pen] | None = None, charts: bool = True
) -> None:
    """Progress, live charts and Cancel for the job under `key`. The page reruns once it has ended or is `ready`."""

    charts_from = time.monotonic() + CHARTS_AFTER_SECONDS

    def is_far_back() -> bool:
        job = shared_runner().job(key)
        return bool(job and shared_runner().ahead_of(job) > NEAR_THE_FRONT)

    was_far_back = is_far_back()

    @st.fragment(run_every=QUEUED_SECONDS if was_far_back else REDRAW_SECONDS)
    def panel() -> None:
        job = shared_runner().job(key)
        if not job or not job.active or ready() or is_far_back() != was_far_back:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.parts_done / max(job.parts, 1), _status(job))
            st.button("Cancel", icon=":material/stop_circle:", on_click=shared_runner().cancel, args=(key,))
        # Drawing takes a core from the job, which a short one would feel.
        drawn = diagnostics.progress(job.events.copy(), line_pens) if charts and time.monotonic() > charts_from else {}
        for place, (title, figure) in zip(elements.two_columns(), list(drawn.items())[:MOST_CHARTS], strict=False):
            with place:
                elements.chart(figure, title, key=f"live {title}")
        # Waiting here, instead of for the next redraw, shows a short job's result the moment it is there.
        pause = min(time.monotonic() + REDRAW_SECONDS * 0.9, charts_from)
        while time.monotonic() < pause and not was_far_back:
            if not job.active or ready():
                st.rerun()
            time.sleep(0.01)

    panel()


def _status(job: Job) -> str:
    if job.state == "waiting":
        return f"Waiting, with {count(shared_runner().ahead_of(job), 'job')} ahead."
    if not job.parts:
        return "Preparing…"
    if job.parts_done == job.parts:
        return "Working out the results…"
    left = "" if job.seconds_left is None else f" About {duration(max(job.seconds_left, 1))} left."
    return f"{job.counting}: {job.parts_done:,} of {job.parts:,}.{left}"


def unfinished(stored: StudyFolder) -> None:
    """A study that is running, or that stopped and can go on from its finished folds."""
    job = state.job(stored)
    if job and job.active:
        recipe = Recipe(**stored.record().recipe)
        st.caption(f"Running {recipe.validation}, then one fit on all rows. You can leave this page and come back.")
        by_label = {recipe.contenders[name].label: pen for name, pen in pens(recipe.contenders).items()}
        watch(str(stored.path), lambda: stored.finished, by_label)
        return
    if job and job.error:
        st.error(elements.plain(job.error), icon=":material/error:")
    else:
        st.info(f"This study was {'cancelled' if job else 'interrupted'}. The folds that had finished are kept.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Resume", type="primary", icon=":material/play_arrow:", on_click=state.resume, args=(stored,))
        st.page_link("pages/train.py", label="Change the methods", icon=":material/tune:")
