"""Lesions in a whole scan. The 3D detectors find and outline them, and each is rated in its widest slice."""

from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from cancerdash import progress
from cancerdash.arrays import Array
from cancerdash.scan.assess.spots import covers, measured, rated, rating_at
from cancerdash.scan.chest import chest_of
from cancerdash.scan.detect.whole_scan import (
    NEAR_LUNG_MM,
    REACH_MM,
    SEARCHED,
    Candidate,
    Lesion,
    find_large,
    find_nodules,
    nodule_at,
)
from cancerdash.scan.grid import COARSE_MM, point_of
from cancerdash.scan.measure import Extent, extent_of, steadied_volume
from cancerdash.scan.networks import weights
from cancerdash.scan.networks.inference import parallel_map
from cancerdash.scan.networks.weights import Detectors
from cancerdash.scan.rate import with_densities
from cancerdash.scan.spot import MASS_MM, NO_NODULE, OUTSIDE, SMALLEST_MM, VESSEL, Spot
from cancerdash.scan.volume import Place, Volume

LEAST_LISTED, LEAST_CLICKED = 0.15, 0.02  # confidence. A click gets the benefit of the doubt.
PLAIN_MM = 8  # the detector seldom misses a solid nodule of this size
AGREEMENT = 1.5  # outlines that differ by more than this factor are not of the same thing

_known: WeakKeyDictionary[Volume, dict[Detectors, list[tuple[Lesion, Spot]]]] = WeakKeyDictionary()


def assess(volume: Volume, place: Place, detectors: Detectors) -> Spot:
    spot = _spot_at(volume, detectors, point_of(volume, place)) or _in_own_slice(volume, place)
    if spot.place.slice == place.slice:
        return replace(spot, place=place)
    return replace(spot, clicked=place)


def suggest(volume: Volume, detectors: Detectors) -> list[Spot]:
    large = _large_lesions(volume, detectors)
    progress.emit(SEARCHED, 10, 100)
    spots = [replace(spot, confidence=lesion.confidence) for lesion, spot in large]
    candidates = [candidate for candidate in find_nodules(volume, detectors) if candidate.confidence >= LEAST_LISTED]
    for done, spot in enumerate(parallel_map(partial(_suggestion, volume, detectors), candidates), 1):
        if spot:
            _merge(volume, spots, spot)
        progress.emit(SEARCHED, 80 + 20 * done / len(candidates), 100)
    progress.emit(SEARCHED, 100, 100)
    return sorted(spots, key=_urgency, reverse=True)


def _merge(volume: Volume, spots: list[Spot], new: Spot) -> None:
    """A lesion that is found twice is listed once, with the higher confidence."""
    for at, spot in enumerate(spots):
        if covers(volume, spot, new.place, 0.4):
            spots[at] = replace(spot, confidence=max(spot.confidence or 0, new.confidence or 0))
            return
    spots.append(new)


def _urgency(spot: Spot) -> tuple[bool, float]:
    """Among the likely, the chance that it is both a lesion and a suspicious one."""
    suspicion = 1 if spot.suspicion is None else spot.suspicion
    return not spot.is_doubtful, (spot.confidence or 0) * suspicion


def _large_lesions(volume: Volume, detectors: Detectors) -> list[tuple[Lesion, Spot]]:
    """Found once for the whole scan, since a mass can be larger than any view round a click."""
    known = _known.setdefault(volume, {})
    if detectors not in known:
        likely = [lesion for lesion in find_large(volume, detectors) if lesion.confidence >= LEAST_LISTED]
        known[detectors] = [(lesion, _large(volume, detectors, lesion)) for lesion in likely]
    return known[detectors]


def _large(volume: Volume, detectors: Detectors, lesion: Lesion) -> Spot:
    """It gets a fine outline if it fits in the fine view, unless that catches only a part of it."""
    fine = nodule_at(volume, detectors, lesion.centre) if lesion.radius_mm < MASS_MM / 2 else None
    return _spot_of(volume, fine if fine and fine.volume_mm3 > lesion.volume_mm3 * 2 / 3 else lesion)


def _suggestion(volume: Volume, detectors: Detectors, candidate: Candidate) -> Spot | None:
    spot = _spot_at(volume, detectors, candidate.point)
    return replace(spot, confidence=candidate.confidence) if spot and spot.diameter_mm >= SMALLEST_MM else None


def _spot_at(volume: Volume, detectors: Detectors, point: Array) -> Spot | None:
    large = _large_lesions(volume, detectors)
    for lesion, spot in large:
        if lesion.distance_mm(point) <= REACH_MM:
            return spot
    nodule = nodule_at(volume, detectors, point) if chest_of(volume).is_near(point, NEAR_LUNG_MM) else None
    if nodule is None or nodule.confidence < LEAST_CLICKED:
        return None
    for lesion, spot in large:  # the rim of a mass must not get a nodule's score
        if spot.is_mass and lesion.distance_mm(nodule.centre) <= nodule.radius_mm + REACH_MM:
            return spot
    return _spot_of(volume, nodule)


def _spot_of(volume: Volume, lesion: Lesion) -> Spot:
    """A nodule's diameters are the outliners', who learnt from radiologists' own outlines of real nodules."""
    extent = extent_of(volume, lesion.grid, lesion.inside)
    if extent.outline.mean_mm > MASS_MM:
        return _with_extent(measured(volume, extent.place, extent.outline), extent)
    rating = rating_at(volume, extent.place)
    if not 1 / AGREEMENT < rating.outline.mean_mm / extent.outline.mean_mm < AGREEMENT:
        rating = with_densities(rating.ratings, volume.hu[extent.place.slice], volume.pixel_mm, extent.outline)
    extent = extent._replace(volume_mm3=steadied_volume(extent.volume_mm3, rating.outline))
    return _with_extent(rated(volume, extent.place, rating), extent)


def _with_extent(spot: Spot, extent: Extent) -> Spot:
    return replace(spot, mask=extent.mask, volume_mm3=round(extent.volume_mm3, 1), is_cut_off=extent.is_cut_off)


def _in_own_slice(volume: Volume, place: Place) -> Spot:
    """Where the detector sees nothing, a faint or small nodule may still be plain to the outliners."""
    if not chest_of(volume).is_near(point_of(volume, place), COARSE_MM):
        return Spot(place, refused=OUTSIDE)
    rating = rating_at(volume, place)
    if rating.ratings["present"] < weights.calibration(is_picture=False).least_present:
        return Spot(place, refused=NO_NODULE)
    spot = rated(volume, place, rating)
    return Spot(place, refused=VESSEL) if spot.type == "solid" and spot.diameter_mm > PLAIN_MM else spot
