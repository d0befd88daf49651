"""A case as a page to print. It is made from pixels and figures alone, so it can hold no identifier."""

import io
from base64 import b64encode
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Template
from PIL import Image
from scipy import ndimage

from cancerdash import __version__
from cancerdash.arrays import Array
from cancerdash.scan import spot as wording
from cancerdash.scan.case import summary
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.file import CaseFile
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.case.seg import seg_bytes
from cancerdash.scan.case.terms import worded
from cancerdash.scan.formats.anatomy import Chest
from cancerdash.scan.formats.picture import LUNG_WINDOW
from cancerdash.scan.lungs import AERATED
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import AIR, Volume

CLOSE_UP_MM = 50
PAGE_ROWS = 9  # that fit on a page, where one with pictures takes the room of two


class Picture(NamedTuple):
    """Part of a slice. Lengths are in mm, across and then down."""

    caption: str
    png: str  # in base 64
    corner: Array
    size: Array
    spot: Spot
    centre: Array
    has_sides: bool = False


def exported(case: Case, suffix: str) -> bytes:
    """The page (.html), the case file (.json) or the outlines (.dcm)."""
    if suffix == ".dcm":
        return seg_bytes(case)
    return (printable(case) if suffix == ".html" else CaseFile.of(case).model_dump_json(indent=1)).encode()


def printable(case: Case) -> str:
    listed = [(number, nodule) for number, nodule in enumerate(case.nodules, 1) if nodule.is_measured]
    listed.sort(key=lambda entry: entry[1].state != "accepted")
    return Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True).render(
        case=case,
        follow_up=case.follow_up,
        rows=[
            _row(case, number, nodule, rank < max(1, PAGE_ROWS - len(listed)))
            for rank, (number, nodule) in enumerate(listed)
        ],
        patient=worded(case.patient),
        summary=summary,
        wording=wording,
        version=__version__,
    )


def _row(case: Case, number: int, nodule: Nodule, is_pictured: bool) -> dict[str, Any]:
    spot, change, risks, pictures = nodule.spot, case.change(nodule), case.risks(nodule), []
    if is_pictured:
        side = max(CLOSE_UP_MM, 1.6 * spot.long_mm)
        pictures = [
            _picture("Lung window", case.volume, spot),
            _picture(f"{side:.0f} mm wide", case.volume, spot, side),
        ]
        if case.comparison and change and change.before:
            pictures.append(_picture("Earlier scan", case.comparison.earlier, change.before, side))
    return {
        "number": number,
        "nodule": nodule,
        "change": change,
        "pictures": pictures,
        "risks": risks if any(risk.probability for risk in risks) else [],
        "answers": worded({name: said for name, said in nodule.answers.items() if name not in ("type", "spiculated")}),
    }


def _picture(caption: str, volume: Volume, spot: Spot, side_mm: float | None = None) -> Picture:
    """The chest, or a square of it round the spot. Whatever lies outside the body, such as a name, is left out."""
    hu = volume.hu[spot.place.slice]
    body = np.ones(hu.shape, bool) if volume.lungs(spot.place.slice).is_close_up else Chest.of(hu > AERATED).holding(hu)
    centre = spot.outline.centre if spot.outline else volume.in_mm(spot.place)
    if side_mm is None:
        box = ndimage.find_objects(body.astype(int))[0] if body.any() else np.s_[0:1, 0:1]
    else:
        low, high = (np.rint((centre + way * side_mm / 2) / volume.pixel_mm).astype(int).clip(0) for way in (-1, 1))
        box = tuple(map(slice, low, high + 1))
    shown, file = np.where(body, hu, AIR)[box], io.BytesIO()
    Image.fromarray(np.interp(shown, LUNG_WINDOW, (0, 255)).astype(np.uint8)).save(file, "PNG")
    corner, size = (np.array([box[0].start, box[1].start]) - 0.5) * volume.pixel_mm, volume.pixel_mm * shown.shape
    has_sides = side_mm is None and volume.sides_known
    return Picture(
        caption, b64encode(file.getvalue()).decode(), corner[::-1], size[::-1], spot, centre[::-1], has_sides
    )
