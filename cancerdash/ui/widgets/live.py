"""Watching a job run."""

import time
from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from cancerdash.progress import Event
from cancerdash.report.charts import diagnostics
from cancerdash.report.charts.style import Pen, pens
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.widgets import elements, growing, sweep
from cancerdash.words import count, duration
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.jobs import Job, shared_runner

REDRAW_SECONDS, CHARTS_AFTER_SECONDS = 0.5, 1.5
QUEUED_SECONDS, NEAR_THE_FRONT = 3, 2  # a whole class that asked twice a second would slow every screen
MOST_CHARTS = 6


def watch(
    key: str,
    ready: Callable[[], bool] = lambda: False,
    draw: Callable[[list[Event]], None] | None = None,
    draw_after: float = CHARTS_AFTER_SECONDS,
) -> None:
    """Progress and Cancel for the job under `key`. The page reruns once it has ended or is `ready`.

    `draw` shows the job's events so far, from `draw_after` seconds on: it takes a core, which a short job would feel.
    """
    charts_from = time.monotonic() + draw_after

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
        if draw and time.monotonic() >= charts_from:
            draw(job.events.copy())
        # Waiting here, instead of for the next redraw, shows a short job's result the moment it is there.
        pause = min(time.monotonic() + REDRAW_SECONDS * 0.9, charts_from)
        while time.monotonic() < pause and not was_far_back:
            if not job.active or ready():
                st.rerun()
            time.sleep(0.01)

    panel()


def progress_charts(events: list[Event], line_pens: Mapping[str, Pen] | None = None) -> None:
    drawn = list(diagnostics.progress(events, line_pens).items())[:MOST_CHARTS]
    for (title, figure), place in zip(drawn, elements.two_columns(), strict=False):
        with place:
            growing.chart(figure, title)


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
        said = f"Scoring by {recipe.validation}, then one fit on all rows. You can leave this page and come back."
        st.caption(elements.plain(said))
        by_label = {recipe.contenders[name].label: pen for name, pen in pens(recipe.contenders).items()}
        if recipe.vary:
            watch(str(stored.path), lambda: stored.finished, partial(sweep.live, recipe), draw_after=0)
        else:
            watch(str(stored.path), lambda: stored.finished, partial(progress_charts, line_pens=by_label))
        return
    if job and job.error:
        st.error(elements.plain(job.error), icon=":material/error:")
    else:
        st.info(f"This study was {'cancelled' if job else 'interrupted'}. The folds that had finished are kept.")
    with st.container(horizontal=True, vertical_alignment="center"), elements.telling_errors():
        resume = st.button("Resume", key=f"resume {stored.path.name}", type="primary", icon=":material/play_arrow:")
        if st.button("Change the methods", key=f"methods {stored.path.name}", icon=":material/tune:"):
            state.change(stored)
        if resume:
            state.resume(stored)
            st.rerun()
