"""The CT canvases. Scrolling, planes, windows and zoom run in the browser; clicks and caliper lines come back."""

from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from skimage.measure import find_contours

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.case.compare import Comparison
from cancerdash.scan.case.nodule import Caliper, Nodule
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Volume
from cancerdash.server.slices import SLAB_MM, address_of
from cancerdash.ui.scan.visit import Visit, acting

HERE = Path(__file__).parent
HTML, CSS = ((HERE / f"viewer.{kind}").read_text("utf-8") for kind in ("html", "css"))
JS = "\n".join((HERE / name).read_text("utf-8") for name in ("pane.js", "viewer.js"))


def viewer(visit: Visit) -> None:
    case, selected = visit.case, visit.selected
    labels = {nodule: f"{number}" for number, nodule in enumerate(case.nodules, 1)}
    if selected:
        labels.setdefault(selected, "")  # a doubtful or dismissed mark is drawn only while it is chosen
    marks = [
        _drawn(case.volume, nodule.spot, label, nodule.state == "accepted", nodule is selected)
        | {"lines": [line._asdict() for line in nodule.calipers]}
        for nodule, label in labels.items()
    ]
    data: dict[str, Any] = {"scans": [_scan(case.volume, marks)], "choices": visit.choices}
    if comparison := case.comparison:
        earlier = [_drawn(comparison.earlier, spot, "lost", False, False) for spot, _ in case.lost]
        for nodule, label in labels.items():
            if (change := case.change(nodule)) and change.before:
                is_accepted = nodule.state == "accepted"
                earlier.append(_drawn(comparison.earlier, change.before, label, is_accepted, nodule is selected))
        data |= {"scans": [*data["scans"], _scan(comparison.earlier, earlier)], "link": _link(comparison, selected)}
    key = f"viewer-{visit.key}-{id(comparison):x}"
    canvas = st.components.v2.component("ct_viewer", html=HTML, css=CSS, js=JS)
    canvas(key=key, data=data, on_act_change=acting(visit, _act, key))


def _act(visit: Visit, key: str) -> None:
    if not (act := st.session_state[key].get("act")):
        return
    case = visit.case
    place = np.array(act["place"], float)
    if act["isEarlier"] and case.comparison:
        if visit.selected is None:
            raise InputError("Choose a spot in the list first, and then click its match in the earlier scan.")
        case.pair(visit.selected, case.comparison.earlier.nearest(place))
        visit.select(visit.selected)
    elif "end" in act:
        start, end = (case.volume.nearest(np.array(point, float)) for point in (place, act["end"]))
        visit.selected = case.measure(Caliper(start.slice, start[1:], end[1:]))  # and the viewer stays where it is
    else:
        visit.select(case.mark(_densest(case.volume, case.volume.nearest(place), SLAB_MM if act["slab"] else 0)))


def _densest(volume: Volume, place: Place, slab_mm: float) -> Place:
    """A click on a projection means the slice that shows through there."""
    slab = volume.slab(0, place.slice, slab_mm)
    return place._replace(slice=slab.start + int(volume.hu[slab, round(place.row), round(place.col)].argmax()))


def _scan(volume: Volume, marks: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "address": address_of(volume),
        "shape": volume.hu.shape,
        "spacing": [volume.step_mm, *volume.pixel_mm.tolist()],
        "depths": (volume.z_mm[0] - volume.z_mm).tolist(),
        "zMm": volume.positions.tolist(),
        "isPicture": volume.is_picture,
        "sidesKnown": volume.sides_known,
        "marks": marks,
    }


def _drawn(volume: Volume, spot: Spot, label: str, is_accepted: bool, is_selected: bool) -> dict[str, Any]:
    """Its outlines are by slice, in pixels."""
    outlines = {}
    if spot.mask:
        for number, pixels in enumerate(spot.mask.voxels, spot.mask.corner[0]):
            outlines[number] = [line - 1 + spot.mask.corner[1:] for line in find_contours(np.pad(pixels, 1), 0.5)]
    if spot.outline:
        outlines[spot.place.slice] = [spot.outline.points / volume.pixel_mm]
    return {
        "place": [float(at) for at in spot.place],
        "radius": spot.long_mm / 2,
        "label": label if is_accepted else f"{label}?",
        "outlines": {str(number): [line.round(1).tolist() for line in lines] for number, lines in outlines.items()},
        "accepted": is_accepted,
        "selected": is_selected,
        "lines": [],
    }


def _link(comparison: Comparison, selected: Nodule | None) -> list[list[float]]:
    """For each slice, what to add to a point, in mm, to find it in the earlier scan.

    Lungs do not move as one, so this holds along a line from head to feet: the one through the selected nodule.
    """
    later, earlier = comparison.later, comparison.earlier
    through = selected.spot.place if selected else Place(0, later.hu.shape[1] / 2, later.hu.shape[2] / 3)
    line = np.array([through._replace(slice=number) for number in range(len(later.hu))], float)
    found = comparison.earlier_places(line)
    if selected and selected.pairing and selected.pairing.spot:
        found += selected.pairing.spot.place - found[through.slice]
    return (_in_mm(earlier, found) - _in_mm(later, line)).round(2).tolist()


def _in_mm(volume: Volume, places: Array) -> Array:
    """From the first voxel, as the viewer counts."""
    z_mm = volume.to_patient(places * [1, 0, 0])[:, 2] - volume.to_patient(Place(0, 0, 0))[2]
    return np.column_stack([-z_mm, places[:, 1:] * volume.pixel_mm])
