"""The CT canvas. Scrolling, windows, zoom and calipers run in the browser; clicks and lengths come back."""

from pathlib import Path
from typing import Any

import streamlit as st

from cancerdash.scan.volume import Place
from cancerdash.server.slices import address_of
from cancerdash.ui.scan.visit import Mark, Visit, on_current

FILES = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def viewer(visit: Visit) -> None:
    volume, key = visit.volume, f"viewer-{visit.key}"

    def clicked(visit: Visit) -> None:
        if at := st.session_state[key].get("click"):
            visit.click(Place(int(at["slice"]), float(at["row"]), float(at["col"])))

    def measured(visit: Visit) -> None:
        if lengths := st.session_state[key].get("measure"):
            visit.calipers_mm = [float(length) for length in lengths]

    data = {
        "address": address_of(volume),
        "shape": volume.hu.shape,
        "pixelMm": volume.pixel_mm.tolist(),
        "zMm": volume.z_mm.tolist(),
        "isPicture": volume.is_picture,
        "sidesKnown": volume.sides_known,
        "marks": [_drawn(visit, mark, number) for number, mark in enumerate(visit.marks, 1)],
    }
    canvas = st.components.v2.component("ct_viewer", html=FILES["html"], css=FILES["css"], js=FILES["js"])
    canvas(key=key, data=data, on_click_change=on_current(clicked), on_measure_change=on_current(measured))


def _drawn(visit: Visit, mark: Mark, number: int) -> dict[str, Any]:
    outline = mark.spot.outline
    return {
        **{name: float(value) for name, value in mark.spot.place._asdict().items()},
        "key": mark.key,
        "label": f"{number}" if mark.confirmed else f"{number}?",
        "outline": (outline.points / visit.volume.pixel_mm).round(2).tolist() if outline else [],
        "confirmed": mark.confirmed,
        "selected": mark is visit.selected,
    }
