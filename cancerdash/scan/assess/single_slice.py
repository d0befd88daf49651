"""Lesions in a single slice or a picture, where only size and place tell a nodule from a vessel or a rim of a mass."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from skimage.measure import points_in_poly

from cancerdash.arrays import Array
from cancerdash.scan.assess.spots import EDGE_MM, covers, measured, rated, rating_at
from cancerdash.scan.detect.slice_masses import is_great_vessel, mass_candidates, masses_in
from cancerdash.scan.detect.slice_nodules import nodule_candidates
from cancerdash.scan.lungs import AERATED
from cancerdash.scan.networks import weights
from cancerdash.scan.outline import Outline
from cancerdash.scan.rate import Rating
from cancerdash.scan.spot import MASS_MM, NO_NODULE, OUTSIDE, VESSEL, Spot
from cancerdash.scan.volume import Place, Volume

MOST_SUGGESTIONS = 5
SURELY_MASS_MM = 34  # the mass finder is coarse, so nearer 30 mm the outliners have the say
DEEPEST_MM = 16  # from aerated lung to the middle of the largest nodule on the chest wall


def assess(volume: Volume, place: Place) -> Spot:
    click = volume.in_mm(place)
    large = next((mass for mass, _ in masses_in(volume, place.slice) if _touches(mass, click)), None)
    lungs = volume.lungs(place.slice)
    depth = 0 if lungs.is_close_up else float(lungs.distances_mm()[lungs.cells_of(np.array(place[1:]))])
    rating = _nodule_at(volume, place, depth)
    if large and large.mean_mm > (SURELY_MASS_MM if rating else MASS_MM):
        if rating and _stands_free(volume, place, rating.outline):
            return replace(rated(volume, place, rating), beside_mass=True)
        return measured(volume, place, large)
    if rating and is_great_vessel(volume, place.slice, rating.outline):
        return Spot(place, refused=VESSEL)
    if rating:
        return rated(volume, place, rating)
    return Spot(place, refused=OUTSIDE if depth > 0 else NO_NODULE)


def _nodule_at(volume: Volume, place: Place, depth_mm: float) -> Rating | None:
    """`depth_mm` is how far the place is from aerated lung, which a nodule must reach."""
    if depth_mm > DEEPEST_MM:
        return None
    rating = rating_at(volume, place)
    is_there = rating.ratings["present"] >= weights.calibration(volume.is_picture).least_present
    return rating if is_there and depth_mm <= rating.outline.long_mm / 2 + 2 * EDGE_MM else None


def _stands_free(volume: Volume, place: Place, outline: Outline) -> bool:
    """Whether the click is on the middle of a nodule with lung round most of it, and not on the rim of a mass."""
    outwards = outline.points - outline.centre
    around = outline.points + EDGE_MM * outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
    hu = ndimage.map_coordinates(volume.hu[place.slice], (around / volume.pixel_mm).T, order=0, mode="nearest")
    is_centred = np.linalg.norm(outline.centre - volume.in_mm(place)) < 3
    return bool(is_centred and outline.mean_mm < 25 and (hu < AERATED).mean() > 0.5)


def _touches(outline: Outline, point: Array) -> bool:
    is_near = np.linalg.norm(outline.points - point, axis=1).min() < EDGE_MM
    return bool(is_near or points_in_poly([point], outline.points)[0])


def suggest(volume: Volume) -> list[Spot]:
    """Up to five spots, best first: masses, then nodules."""
    masses = [candidate for candidate in mass_candidates(volume) if candidate.weighted_mm > MASS_MM]
    spots: list[Spot] = []
    for _, place in masses + nodule_candidates(volume):
        if len(spots) < MOST_SUGGESTIONS and not any(covers(volume, spot, place, 1) for spot in spots):
            spot = assess(volume, place)
            if not spot.refused:
                spots.append(spot)
    return spots
