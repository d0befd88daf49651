"""Watching a grey wolf search, round by round."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.progress import PART, Event, listening
from cancerdash.report.charts.explore import hunt as charts
from cancerdash.report.charts.style import Chart
from cancerdash.study.explore.hunt import ITERATIONS, Ground, Hunt, quick_models
from cancerdash.ui import draft
from cancerdash.ui.explore.subject import has_classes_and_numbers, remembered
from cancerdash.ui.widgets import elements, fields
from cancerdash.words import count

FEATURES = "features"
ROUND_SECONDS = 0.7


@dataclass
class Player:
    seed: int = 0
    round: int = 1
    playing_since: float | None = None  # when the round on screen was first shown

    def go_to(self, number: int) -> None:
        self.round, self.playing_since = number, None

    def play_or_pause(self) -> None:
        if self.playing_since:
            self.playing_since = None
        else:
            self.round, self.playing_since = self.round if self.round < ITERATIONS else 1, time.monotonic()

    def tick(self) -> None:
        if self.playing_since and time.monotonic() - self.playing_since > ROUND_SECONDS * 0.8:
            self.round = min(self.round + 1, ITERATIONS)
            self.playing_since = time.monotonic() if self.round < ITERATIONS else None


def view(cohort: Cohort) -> None:
    if not has_classes_and_numbers(cohort):
        return
    key, player = cohort.fingerprint, draft.part(Player)
    ground = remembered(("ground", key), lambda: Ground.of(cohort))
    models = {method.name: method for method in quick_models(cohort)}
    labels = {name: f"Two settings: {method.label}" for name, method in models.items()} | {
        FEATURES: "A set of features"
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        prey = fields.kept(st.selectbox, "Hunt for", "svm", options=labels, format_func=labels.__getitem__, width=360)
        if st.button("Hunt again", icon=":material/casino:", help="From other random starting places."):
            player.seed += 1
            player.go_to(1)
    progress = st.empty()

    def show_progress(event: Event) -> None:
        if event.series.per == PART:
            progress.progress(event.step / event.value, "Mapping the loss…")

    with listening(show_progress), st.spinner("Hunting…"):
        if method := models.get(prey):
            landscape = remembered(("landscape", key, prey), lambda: ground.landscape(method))
            hunt = remembered((key, prey, player.seed), lambda: ground.hunt_settings(method, player.seed))
            picture = partial(charts.pack, landscape)
        else:
            hunt = remembered((key, prey, player.seed), lambda: ground.hunt_features(player.seed))
            picture = partial(charts.masks, ground.features.columns.names)
    progress.empty()
    _playback(player, hunt, picture)
    size = f"{count(len(ground.cohort), 'row')} and {count(len(ground.features.columns), 'feature')}"
    st.caption(f"This is the search that Train runs inside each fold, here on {size} of the data.")


def _playback(player: Player, hunt: Hunt, picture: Callable[[Hunt, int], Chart]) -> None:
    was_playing = bool(player.playing_since)

    @st.fragment(run_every=ROUND_SECONDS if was_playing else None)
    def panel() -> None:
        player.tick()
        with st.container(horizontal=True, vertical_alignment="center"):
            label, icon = ("Pause", ":material/pause:") if was_playing else ("Play", ":material/play_arrow:")
            if st.button(label, type="primary", icon=icon, key="play"):
                player.play_or_pause()
            if st.button("Back", icon=":material/skip_previous:"):
                player.go_to(max(player.round - 1, 1))
            if st.button("Step", icon=":material/skip_next:"):
                player.go_to(min(player.round + 1, ITERATIONS))
            st.markdown(f"Round **{player.round}** of {ITERATIONS}")
        if bool(player.playing_since) != was_playing:  # the timer starts or stops only with a whole run
            st.rerun()
        left, right = st.columns([3, 2], gap="large")
        with left:
            elements.chart(*picture(hunt, player.round), key="pack")
        with right:
            elements.chart(*charts.convergence(hunt, player.round), key="convergence")

    panel()
