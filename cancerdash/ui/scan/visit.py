"""The scan that a visitor has open, and their marks on it. It lives in their session, in memory, and nowhere else."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cancerdash.data.source import Source
from cancerdash.scan.formats.read import best_chest, chest, series_in
from cancerdash.scan.phantom import phantom_series
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Series, Volume


def _key() -> str:
    return secrets.token_hex(4)


@dataclass(eq=False)
class Mark:
    spot: Spot
    confirmed: bool
    terms: dict[str, Any] = field(default_factory=dict)  # of Brock and Mayo, about this nodule
    key: str = field(default_factory=_key)  # of its widgets

    def accept(self) -> None:
        self.confirmed = True

    def correct(self, *diameters_mm: float) -> None:
        long_mm, short_mm = round(max(diameters_mm), 1), round(min(diameters_mm), 1)
        self.spot = replace(self.spot, long_mm=long_mm, short_mm=short_mm, by_hand=True)


@dataclass(eq=False)
class Visit:
    series: Sequence[Series]
    chosen: int
    volume: Volume
    sources: Sequence[Source] = ()  # kept only for a picture, which is read again when its scale is corrected
    patient: dict[str, Any] = field(default_factory=dict)  # terms of Brock and Mayo
    marks: list[Mark] = field(default_factory=list)
    selected: Mark | None = None
    calipers_mm: list[float] = field(default_factory=list)
    is_swept: bool = False
    key: str = field(default_factory=_key)

    # Torch is imported only by these two, so that the scan is on the screen before it has loaded.
    def sweep(self) -> None:
        from cancerdash.scan.assess import suggest

        spots = suggest(self.volume)
        if not self.is_swept:  # a click during the sweep starts a second run of the page
            self.is_swept = True
            self.marks[:0] = [Mark(spot, confirmed=False) for spot in spots]
            self.select(self.selected or next(iter(self.marks), None))

    def click(self, place: Place) -> None:
        """Assess a spot. It takes the place of any mark on the same lesion, and of refusals left unmeasured."""
        from cancerdash.scan.assess import assess, covers

        mark = Mark(replace(assess(self.volume, place), scan_cautions=self.volume.cautions), confirmed=True)
        self.marks = [old for old in self.marks if old.spot.diameter_mm]
        near = (old for old in self.marks if mark.spot.outline and covers(self.volume, old.spot, mark.spot.place, 0.5))
        same = next(near, None)
        if same is None:
            self.marks.append(mark)
        elif same.spot.by_hand:
            mark = same
        else:
            mark.terms = same.terms
            self.marks[self.marks.index(same)] = mark
        self.select(mark)

    def select(self, mark: Mark | None) -> None:
        self.selected, self.calipers_mm = mark, []

    def dismiss(self, mark: Mark) -> None:
        self.marks = [other for other in self.marks if other is not mark]
        self.select(next(iter(self.marks), None))


def current() -> Visit | None:
    return st.session_state.get("scan")


def on_current(act: Callable[..., None]) -> Callable[..., None]:
    """A widget's callback. Streamlit keeps every callback until the visitor leaves, so none may hold a scan."""
    return lambda *arguments: act(visit, *arguments) if (visit := current()) else None


def open_files(sources: Sequence[Source], pixel_mm: float | None = None) -> None:
    st.session_state.pop("scan", None)  # first, so that a refusal never stands over the last patient's scan
    found = series_in(sources, pixel_mm)
    chosen, volume = best_chest(found)
    st.session_state.scan = Visit(found, chosen, volume, sources if volume.is_picture else ())


def open_phantom() -> None:
    st.session_state.pop("scan", None)  # merely replaced, it would be kept until the next click
    series = phantom_series()
    st.session_state.scan = Visit([series], 0, series.load())


def change_series(visit: Visit, number: int, pixel_mm: float | None = None) -> None:
    found = series_in(visit.sources, pixel_mm) if visit.sources else visit.series
    patient = {} if visit.sources else visit.patient  # pictures may be of different people
    st.session_state.scan = Visit(found, number, chest(found[number]), visit.sources, patient)
