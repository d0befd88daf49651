"""One spot's assessment as a page to print. It is made from pixels and figures alone, so it can hold no identifier."""

import io
from base64 import b64encode
from dataclasses import asdict
from pathlib import Path

import numpy as np
from jinja2 import Template
from PIL import Image

from cancerdash import __version__
from cancerdash.arrays import Array
from cancerdash.scan import spot as wording
from cancerdash.scan.formats.picture import LUNG_WINDOW
from cancerdash.scan.risk import LABELS, Terms, brock, mayo
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Volume

CLOSE_UP_MM = 60


def facts(spot: Spot) -> dict[str, str]:
    source = " by hand" if spot.by_hand else ""
    sizes = {"Mean diameter": f"{spot.diameter_mm:.1f} mm{source}"}
    if spot.suspicion is None:
        return sizes
    seen = {True: "seen", False: "not seen", None: "not judged from a picture"}
    return sizes | {"Type": str(spot.type), "Spiculation": seen[spot.spiculated], "Calcification": seen[spot.calcified]}


def printable(volume: Volume, spot: Spot, terms: Terms, confirmed: bool) -> str:
    centre = spot.outline.centre if spot.outline else volume.in_mm(spot.place)
    side = max(CLOSE_UP_MM, 1.6 * spot.long_mm)
    answers = {True: "yes", False: "no"}
    return Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True).render(
        spot=spot,
        volume=volume,
        confirmed=confirmed,
        wording=wording,
        version=__version__,
        picture=_png(volume.hu[spot.place.slice]),
        size_mm=volume.hu.shape[1:] * volume.pixel_mm,
        close_up=(centre[1] - side / 2, centre[0] - side / 2, side, side),
        centre=centre,
        facts={"Long × short": f"{spot.long_mm:.1f} × {spot.short_mm:.1f} mm", **facts(spot)},
        risks=[] if spot.is_mass else [brock(terms, spot.long_mm, spot.diameter_mm), mayo(terms, spot.diameter_mm)],
        terms=[
            f"{LABELS[name].lower()}: {answers[value] if isinstance(value, bool) else value}"
            for name, value in asdict(terms).items()
            if value is not None
        ],
    )


def _png(hu: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(np.interp(hu, LUNG_WINDOW, (0, 255)).astype(np.uint8)).save(file, "PNG")
    return b64encode(file.getvalue()).decode()
