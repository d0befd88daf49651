"""The assessment of a spot, and the spots worth a look."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage
from skimage.measure import points_in_poly

from cancerdash.arrays import Array
from cancerdash.scan import weights
from cancerdash.scan.finding import nodule_candidates
from cancerdash.scan.lungs import AERATED
from cancerdash.scan.masses import is_great_vessel, mass_candidates, masses_in
from cancerdash.scan.outline import Outline
from cancerdash.scan.reading import Reading, read_spot
from cancerdash.scan.spot import MASS_MM, NO_NODULE, OUTSIDE, VESSEL, Spot
from cancerdash.scan.volume import Place, Volume
from cancerdash.scan.widest import WIDER, where_widest

MOST_SUGGESTIONS = 5
SURELY_MASS_MM = 34  # the mass finder is coarse, so nearer 30 mm the reader has the say
DEEPEST_MM = 16  # from aerated lung to the middle of the largest nodule on the chest wall
EDGE_MM = 4


def assess(volume: Volume, place: Place) -> Spot:
    """A nodule is judged where it is widest, as those that the model learnt from were."""
    spot = _in_one_slice(volume, place)
    if spot.suspicion is None or (widest := where_widest(volume, place)) == place:
        return spot
    there = _in_one_slice(volume, widest)
    return replace(there, clicked=place) if there.diameter_mm > WIDER * spot.diameter_mm else spot


def _in_one_slice(volume: Volume, place: Place) -> Spot:
    click = volume.in_mm(place)
    large = next((mass for mass, _ in masses_in(volume, place.slice) if _touches(mass, click)), None)
    lungs = volume.lungs(place.slice)
    depth = 0 if lungs.is_close_up else float(lungs.distances_mm()[lungs.cells_of(np.array(place[1:]))])
    reading = _nodule_at(volume, place, depth)
    if large and large.mean_mm > (SURELY_MASS_MM if reading else MASS_MM):
        if reading and _stands_free(volume, place, reading.outline):
            return replace(_nodule(volume, place, reading), beside_mass=True)
        return _measured(volume, place, large)
    if reading and is_great_vessel(volume, place.slice, reading.outline):
        return Spot(place, refused=VESSEL)
    if reading:
        return _nodule(volume, place, reading)
    return Spot(place, refused=OUTSIDE if depth > 0 else NO_NODULE)


def _nodule_at(volume: Volume, place: Place, depth_mm: float) -> Reading | None:
    """`depth_mm` is how far the place is from aerated lung, which a nodule must reach."""
    if depth_mm > DEEPEST_MM:
        return None
    reading = read_spot(weights.readers(), volume.hu[place.slice], volume.pixel_mm, volume.in_mm(place))
    is_there = reading.ratings["present"] >= weights.calibration(volume.is_picture).least_present
    return reading if is_there and depth_mm <= reading.outline.long_mm / 2 + EDGE_MM else None


def _stands_free(volume: Volume, place: Place, outline: Outline) -> bool:
    """Whether the click is on the middle of a nodule with lung round most of it, and not on the rim of a mass."""
    outwards = outline.points - outline.centre
    around = outline.points + EDGE_MM / 2 * outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
    hu = ndimage.map_coordinates(volume.hu[place.slice], (around / volume.pixel_mm).T, order=0, mode="nearest")
    is_centred = np.linalg.norm(outline.centre - volume.in_mm(place)) < 3
    return bool(is_centred and outline.mean_mm < 25 and (hu < AERATED).mean() > 0.5)


def _touches(outline: Outline, point: Array) -> bool:
    is_near = np.linalg.norm(outline.points - point, axis=1).min() < EDGE_MM / 2
    return bool(is_near or points_in_poly([point], outline.points)[0])


def _measured(volume: Volume, place: Place, outline: Outline, **ratings: Any) -> Spot:
    sizes = round(outline.long_mm, 1), round(outline.short_mm, 1)
    return Spot(place, outline, *sizes, scan_cautions=volume.cautions, **ratings)


def _nodule(volume: Volume, place: Place, reading: Reading) -> Spot:
    calibration, ratings = weights.calibration(volume.is_picture), reading.ratings
    return _measured(
        volume,
        place,
        reading.outline,
        score=float(calibration.suspicion(ratings)),
        type=calibration.grade("texture", ratings),
        spiculated=calibration.grade("spiculation", ratings),
        calcified=None if volume.is_picture else calibration.grade("calcification", ratings),
    )


def suggest(volume: Volume) -> list[Spot]:
    """Up to five spots, best first: masses, then nodules."""
    masses = [candidate for candidate in mass_candidates(volume) if candidate.merit > MASS_MM]
    spots: list[Spot] = []
    for _, place in masses + nodule_candidates(volume):
        if len(spots) < MOST_SUGGESTIONS and not any(covers(volume, spot, place, 1) for spot in spots):
            spot = assess(volume, place)
            is_new = not any(covers(volume, other, spot.place, 1) for other in spots)
            spots += [replace(spot, clicked=None)] if is_new and not spot.refused else []
    return spots


def covers(volume: Volume, spot: Spot, place: Place, reach: float) -> bool:
    """Whether `place` is within `reach` long diameters of the spot's middle."""
    across = volume.in_mm(place) - (spot.outline.centre if spot.outline else volume.in_mm(spot.place))
    along = volume.z_mm[place.slice] - volume.z_mm[spot.place.slice]
    return bool(np.linalg.norm([*across, along]) < spot.long_mm * reach + EDGE_MM / 2)
