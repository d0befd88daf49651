"""Large lesions, which are looked for in a view of the whole chest."""

from functools import partial

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from cancerdash.arrays import Array
from cancerdash.scan import weights
from cancerdash.scan.marking import Candidate, chances_from, in_each, sampled
from cancerdash.scan.network import MASS_MM, MASS_SIDE
from cancerdash.scan.outline import Outline, outline_near
from cancerdash.scan.volume import Place, Volume

MASS_STEP_MM = 5
LARGE_MM, SOLID_HU = 20, -100  # beyond both, the mass finder seldom misses a lesion
CENTRAL_MM = 65  # from the midline to the far side of a hilum


def _middle(volume: Volume, number: int) -> Array:
    lungs = volume.lungs(number)
    cells = np.argwhere(lungs.body | lungs.mask) if lungs.body.any() else np.zeros((1, 2))
    return (cells.min(axis=0) + cells.max(axis=0)) / 2 * lungs.cell_mm


def chest_view(volume: Volume, number: int) -> tuple[Array, Array]:
    """A slice as the mass finder sees it, with the body in the middle, and the place of its first pixel in mm."""
    origin = _middle(volume, number) - MASS_SIDE / 2 * MASS_MM
    smooth = ndimage.uniform_filter(volume.hu[number], np.maximum(np.round(MASS_MM / volume.pixel_mm), 1), np.float32)
    return sampled(smooth, volume, origin, (MASS_SIDE, MASS_SIDE), MASS_MM), origin


def _marked(volume: Volume, number: int) -> tuple[Array, Array]:
    view, origin = chest_view(volume, number)
    straight, mirrored = chances_from(weights.mass_finder(), np.stack([view, view[:, ::-1]]))
    return (straight + mirrored[:, ::-1]) / 2, origin


def chance_of_lesion(volume: Volume, number: int, outline: Outline) -> float:
    """That a spot is not normal anatomy. From close by, the aorta and the hilum pass for large solid nodules."""
    if outline.mean_mm <= LARGE_MM or volume.lungs(number).is_close_up:
        return 1
    hu = volume.hu[number]
    if np.median(hu[polygon2mask(hu.shape, outline.points / volume.pixel_mm)]) < SOLID_HU:
        return 1
    chance, origin = _marked(volume, number)
    cell = (outline.centre - origin) / MASS_MM
    return float(ndimage.map_coordinates(ndimage.maximum_filter(chance, 3), cell[:, None], order=0)[0])


def is_great_vessel(volume: Volume, number: int, outline: Outline) -> bool:
    is_central = abs(outline.centre[1] - _middle(volume, number)[1]) < CENTRAL_MM
    return bool(is_central and chance_of_lesion(volume, number, outline) < 0.05)


def masses_in(volume: Volume, number: int) -> list[tuple[Outline, Array]]:
    """The outlines of large lesions in a slice, each with points in mm that cover it, the deepest inside first."""
    if not volume.lungs(number).is_chest or volume.lungs(number).is_close_up:
        return []
    chance, origin = _marked(volume, number)
    labels, count = ndimage.label(chance > 0.5)
    found = []
    for inside in (labels == label for label in range(1, count + 1)):
        if inside.sum() * MASS_MM**2 < 300 or chance[inside].mean() < 0.8:
            continue
        cells = np.argwhere(inside)[np.argsort(-ndimage.distance_transform_edt(inside)[inside])]
        points = cells * MASS_MM + origin
        if not _is_diaphragm(volume, number, points):
            found.append((outline_near(chance, cells[0], MASS_MM, origin), points))
    return found


def _is_diaphragm(volume: Volume, number: int, points_mm: Array) -> bool:
    """In one slice the dome looks like a mass with lung all round it. Unlike a mass, it has no lung below it."""
    below = np.flatnonzero(volume.z_mm < volume.z_mm[number] - 5)[:: volume.slices_in(10)]
    if len(below) < 2:
        return False
    core = points_mm[: max(1, len(points_mm) * 3 // 4)] / volume.pixel_mm
    row, col = np.clip(core, 0, np.array(volume.hu.shape[1:]) - 1).astype(int).T
    hu = volume.hu[below[:12, None], row, col]
    runs_out = volume.z_mm[number] - volume.z_mm[-1] < 100 and volume.lungs(len(volume.hu) - 1).mask.mean() > 0.08
    return not runs_out and bool(((hu < -500) & (hu > -950)).any(axis=0).mean() < 0.15)


def mass_candidates(volume: Volume) -> list[Candidate]:
    """Largest first. In a whole scan a mass must show in two slices that are looked at in turn."""
    numbers = range(0, len(volume.hu), volume.slices_in(MASS_STEP_MM))
    slices = in_each(partial(masses_in, volume), numbers)
    found = []
    for at, masses in enumerate(slices):
        beside = [other for near in slices[max(at - 1, 0) : at] + slices[at + 1 : at + 2] for other, _ in near]
        for outline, points in masses:
            if len(slices) < 3 or any(np.linalg.norm(o.centre - outline.centre) < outline.mean_mm / 2 for o in beside):
                found.append(Candidate(outline.mean_mm, Place(numbers[at], *points[0] / volume.pixel_mm)))
    return sorted(found, reverse=True)
