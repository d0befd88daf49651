"""Large lesions in a slice alone, which are looked for in a view of the whole chest."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from cancerdash.arrays import Array
from cancerdash.scan.lungs import AIR
from cancerdash.scan.networks import weights
from cancerdash.scan.networks.inference import segmented
from cancerdash.scan.networks.planar import MASS_PIXEL_MM, MASS_SIDE
from cancerdash.scan.outline import Outline, outline_near
from cancerdash.scan.volume import Place, Volume

LARGE_MM, SOLID_HU = 20, -100  # beyond both, the mass finder seldom misses a lesion
CENTRAL_MM = 65  # from the midline to the far side of a hilum


class Candidate(NamedTuple):
    weighted_mm: float  # a diameter, scaled down by doubt
    place: Place


def sampled(image: Array, volume: Volume, origin_mm: Array, shape: tuple[int, ...], mm: float) -> Array:
    """A slice of `volume` on square pixels of `mm`, with air beyond its edge."""
    scale, offset = mm / volume.pixel_mm, origin_mm / volume.pixel_mm
    return ndimage.affine_transform(image, scale, offset, shape, np.float32, order=1, cval=AIR)


def _middle(volume: Volume, number: int) -> Array:
    lungs = volume.lungs(number)
    cells = np.argwhere(lungs.body | lungs.mask) if lungs.body.any() else np.zeros((1, 2))
    return (cells.min(axis=0) + cells.max(axis=0)) / 2 * lungs.cell_mm


def chest_view(volume: Volume, number: int) -> tuple[Array, Array]:
    """A slice as the mass finder sees it, with the body in the middle, and the place of its first pixel in mm."""
    origin = _middle(volume, number) - MASS_SIDE / 2 * MASS_PIXEL_MM
    smooth = ndimage.uniform_filter(
        volume.hu[number], np.maximum(np.round(MASS_PIXEL_MM / volume.pixel_mm), 1), np.float32
    )
    return sampled(smooth, volume, origin, (MASS_SIDE, MASS_SIDE), MASS_PIXEL_MM), origin


def _mass_chances(volume: Volume, number: int) -> tuple[Array, Array]:
    view, origin = chest_view(volume, number)
    straight, mirrored = segmented(weights.mass_finder(), np.stack([view, view[:, ::-1]]))
    return (straight + mirrored[:, ::-1]) / 2, origin


def chance_of_lesion(volume: Volume, number: int, outline: Outline) -> float:
    """That a spot is not normal anatomy. From close by, the aorta and the hilum pass for large solid nodules."""
    if outline.mean_mm <= LARGE_MM or volume.lungs(number).is_close_up:
        return 1
    hu = volume.hu[number]
    if np.median(hu[polygon2mask(hu.shape, outline.points / volume.pixel_mm)]) < SOLID_HU:
        return 1
    chance, origin = _mass_chances(volume, number)
    cell = (outline.centre - origin) / MASS_PIXEL_MM
    return float(ndimage.map_coordinates(ndimage.maximum_filter(chance, 3), cell[:, None], order=0)[0])


def is_great_vessel(volume: Volume, number: int, outline: Outline) -> bool:
    is_central = abs(outline.centre[1] - _middle(volume, number)[1]) < CENTRAL_MM
    return bool(is_central and chance_of_lesion(volume, number, outline) < 0.05)


def masses_in(volume: Volume, number: int) -> list[tuple[Outline, Array]]:
    """The outlines of large lesions in a slice, each with the point in mm that is deepest inside it."""
    if not volume.lungs(number).is_chest or volume.lungs(number).is_close_up:
        return []
    chance, origin = _mass_chances(volume, number)
    labels, count = ndimage.label(chance > 0.5)
    found = []
    for inside in (labels == label for label in range(1, count + 1)):
        if inside.sum() * MASS_PIXEL_MM**2 < 300 or chance[inside].mean() < 0.8:
            continue
        deepest = np.argwhere(inside)[ndimage.distance_transform_edt(inside)[inside].argmax()]
        found.append((outline_near(chance, deepest, MASS_PIXEL_MM, origin), deepest * MASS_PIXEL_MM + origin))
    return found


def mass_candidates(volume: Volume) -> list[Candidate]:
    """Largest first."""
    found = (
        Candidate(outline.mean_mm, Place(number, *deepest / volume.pixel_mm))
        for number in range(len(volume.hu))
        for outline, deepest in masses_in(volume, number)
    )
    return sorted(found, reverse=True)
