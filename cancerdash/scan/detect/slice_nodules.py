"""Where to look for nodules in a slice alone."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage
from scipy.special import expit

from cancerdash.arrays import Array
from cancerdash.scan.detect.slice_masses import Candidate, chance_of_lesion, sampled
from cancerdash.scan.networks import weights
from cancerdash.scan.networks.inference import segmented
from cancerdash.scan.networks.planar import FINDER_MM
from cancerdash.scan.rate import quick_rating
from cancerdash.scan.volume import Place, Volume

MARGIN_MM = 12  # around the lungs
FAINTEST = 0.3  # the least chance that makes a pixel part of a candidate
MOST_RATED = 15
DOUBT = 1.5  # in log odds
LEAST_WEIGHTED_MM = 3  # as of a sure, round nodule of that many mm


def nodule_candidates(volume: Volume) -> list[Candidate]:
    """Best first: by size, and by how sure the finder and the outliners are."""
    chests = (number for number in range(len(volume.hu)) if volume.lungs(number).is_chest)
    found = sorted((candidate for number in chests for candidate in _sweep(volume, number)), reverse=True)
    weighed = (Candidate(weighted_mm * _presence(volume, place), place) for weighted_mm, place in found[:MOST_RATED])
    return sorted((candidate for candidate in weighed if candidate.weighted_mm >= LEAST_WEIGHTED_MM), reverse=True)


def _presence(volume: Volume, place: Place) -> float:
    """A click gets the benefit of the doubt. A suggestion does not, since most candidates are vessels."""
    rating = quick_rating(weights.ensemble(), volume.hu[place.slice], volume.pixel_mm, volume.in_mm(place))
    return float(expit(rating.ratings["present"] - DOUBT)) * chance_of_lesion(volume, place.slice, rating.outline)


def _sweep(volume: Volume, number: int) -> Iterator[Candidate]:
    chance, origin_mm = _near_lungs(volume, number)
    labels, count = ndimage.label(chance > FAINTEST)
    for own in (np.where(labels == label, chance, 0) for label in range(1, count + 1)):
        if (weighted_mm := weighted_diameter(own)) >= LEAST_WEIGHTED_MM:
            middle = origin_mm + np.multiply(ndimage.center_of_mass(own), FINDER_MM)
            yield Candidate(weighted_mm, Place(number, *middle / volume.pixel_mm))


def weighted_diameter(chance: Array) -> float:
    """Of one marked spot in one slice: its diameter, times the chance at its surest."""
    return float(2 * np.sqrt(chance.sum() / np.pi) * FINDER_MM * np.sort(chance, axis=None)[-5:].mean())


def _near_lungs(volume: Volume, number: int) -> tuple[Array, Array]:
    """The finder's chances in and beside the lungs, and the place of their first pixel in mm."""
    lungs = volume.lungs(number)
    cells = np.argwhere(lungs.mask) * lungs.cell_mm
    field_mm = np.ceil(volume.hu.shape[1:] * volume.pixel_mm)
    low = np.maximum(np.floor(cells.min(axis=0) - MARGIN_MM), 0)
    high = np.minimum(np.floor(cells.max(axis=0) + MARGIN_MM), field_mm)
    rows, cols = ((high - low) / FINDER_MM).astype(int)
    # Few shapes, since torch prepares its convolutions afresh for each.
    view = sampled(volume.hu[number], volume, low, tuple(np.ceil([rows / 32, cols / 32]).astype(int) * 32), FINDER_MM)
    chance = segmented(weights.finder(), view[None])[0, :rows, :cols]
    pixels = (np.indices(chance.shape).T * FINDER_MM + low) / volume.pixel_mm
    return chance * (lungs.distances_mm()[lungs.cells_of(pixels)] < MARGIN_MM), low
