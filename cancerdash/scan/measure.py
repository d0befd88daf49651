"""A lesion's size: its mask on the scan's own voxels, its widest slice, and its solid part."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from cancerdash.arrays import Array
from cancerdash.scan.grid import Grid, axes_mm, place_of, resampled
from cancerdash.scan.mask import Mask
from cancerdash.scan.outline import Outline, outline_near
from cancerdash.scan.volume import Place, Volume

RESOLVED_MM = 8  # the diameter at which a mask and a ball are equally good guides to volume
SOLID_HU = -350
NOISE_MM, RIM_MM = 0.4, 1.2  # the blur that steadies densities, and the edge of a nodule that is mixed with lung
NARROWEST_SOLID_MM = 1.5  # a thinner streak in ground glass is taken for a vessel


class Extent(NamedTuple):
    mask: Mask
    volume_mm3: float
    place: Place  # the middle of the widest slice
    outline: Outline  # in that slice
    is_cut_off: bool


class SolidPart(NamedTuple):
    share: float  # of the nodule's area, without its rim
    long_mm: float  # of the largest solid piece


def extent_of(volume: Volume, grid: Grid, inside: Array) -> Extent:
    """Measure a lesion from `inside`, the chance that each voxel of `grid` belongs to it.

    The volume is the sum of those chances, so it does not jump by whole voxels or depend on where the slices fall.
    """
    own = axes_mm(volume)
    ends = (np.searchsorted(axis, (span[0], span[-1])) for axis, span in zip(own, grid.axes_mm, strict=True))
    box = [slice(max(int(first) - 1, 0), int(last) + 1) for first, last in ends]
    chance = resampled(inside, grid.axes_mm, [axis[part] for axis, part in zip(own, box, strict=True)])
    widest = int(chance.sum(axis=(1, 2)).argmax())
    level = min(0.5, chance[widest].max() / 2)
    corner = box[0].start, box[1].start, box[2].start
    # The outline is drawn on the grid, whose pixels are square.
    section = resampled(inside, grid.axes_mm, [own[0][[corner[0] + widest]], *grid.axes_mm[1:]])[0]
    deepest = np.array(np.unravel_index(ndimage.gaussian_filter(section, 2).argmax(), section.shape))
    outline = outline_near(section, deepest, grid.mm, grid.origin[1:])
    place = place_of(volume, np.array([own[0][corner[0] + widest], *outline.centre]))
    slices = corner[0] + np.flatnonzero((chance > level).any(axis=(1, 2)))
    is_cut_off = bool(slices[0] == 0 or slices[-1] == len(volume.hu) - 1)
    return Extent(Mask(corner, chance > level), float(inside.sum() * grid.mm**3), place, outline, is_cut_off)


def steadied_volume(volume_mm3: float, widest: Outline) -> float:
    """A weighted geometric mean of a mask's volume and that of a ball as wide as the nodule's widest outline.

    A small nodule spans two or three slices, so its depth is mostly blur, and its width says more.
    """
    diameter_mm = 2 * np.sqrt(widest.area_mm2 / np.pi)
    weight = diameter_mm**2 / (diameter_mm**2 + RESOLVED_MM**2)
    return float(volume_mm3**weight * (np.pi / 6 * diameter_mm**3) ** (1 - weight))


def solid_part(hu: Array, outline_mm: Array, pixel_mm: float) -> SolidPart:
    """What is denser than SOLID_HU inside an outline (points, 2), in a patch `hu` with square pixels."""
    inside = polygon2mask(hu.shape, outline_mm / pixel_mm)
    solid = inside & (ndimage.gaussian_filter(hu, NOISE_MM / pixel_mm) > SOLID_HU)
    core = ndimage.distance_transform_edt(inside, pixel_mm) > RIM_MM
    counted = core if core.any() else inside
    share = float((solid & counted).sum() / max(counted.sum(), 1))
    narrowest = round(NARROWEST_SOLID_MM / pixel_mm)
    pieces = ndimage.binary_opening(solid, np.ones((narrowest, narrowest)))
    labels, count = ndimage.label(pieces if pieces.any() else solid)
    if not count:
        return SolidPart(share, 0)
    largest = labels == np.bincount(labels.ravel())[1:].argmax() + 1
    return SolidPart(share, outline_near(largest.astype(float), np.argwhere(largest)[0], pixel_mm).long_mm)
