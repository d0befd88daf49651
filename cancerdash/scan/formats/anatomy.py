"""What the chest itself shows of its extent, its scale, its units and the way it lies, for files that do not say."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.morphology import convex_hull_image

from cancerdash.arrays import Array
from cancerdash.scan.lungs import AERATED

CELLS = 160  # across the coarse grid
BONE = 200
RAW_AIR = 1024  # what scanners add to Hounsfield units, to store them without a sign
WAS_RAW = f"Air is stored as 0, so {RAW_AIR:,} was subtracted to give Hounsfield units."
# An adult's, across both lungs and across the whole chest. Near the apex only the second holds.
LUNG_SPAN_MM, WIDEST_CHEST_MM = 265, 400


class Chest(NamedTuple):
    """Masks of one slice, on a coarse grid."""

    body: Array
    lungs: Array
    cell: int  # pixels a side

    @classmethod
    def of(cls, tissue: Array) -> "Chest":
        """From the pixels (rows, cols) that are denser than lung."""
        cell = max(1, round(max(tissue.shape) / CELLS))
        coarse = ndimage.uniform_filter(tissue.astype(np.float32), cell)[cell // 2 :: cell, cell // 2 :: cell] > 0.5
        # Opened, to part it from the couch and from text, and then grown back along a thin chest wall.
        trunk = _largest(ndimage.binary_opening(coarse))
        wall = ndimage.binary_dilation(trunk, iterations=CELLS // 8, mask=coarse)
        if not trunk.any():
            return cls(trunk, trunk, cell)
        # The picture's edge, or a line drawn on it, may cut the wall, so the lungs need not be enclosed.
        hull = convex_hull_image(wall)
        labels, found = ndimage.label(ndimage.binary_opening(hull & ~coarse))
        depth = ndimage.distance_transform_edt(np.pad(hull, 1))[1:-1, 1:-1]
        rim = np.bincount(labels[depth < 3], minlength=found + 1) / np.bincount(labels.ravel())
        lungs = (labels > 0) & (rim[labels] < 0.06)
        return cls(ndimage.binary_fill_holes(trunk | lungs | (wall & (depth > 1))), lungs, cell)

    @property
    def pixel_mm(self) -> float:
        """An estimate, good to about a tenth in adults."""
        return min(LUNG_SPAN_MM / extent(self.lungs, 0), WIDEST_CHEST_MM / extent(self.body, 0)) / self.cell

    def holding(self, pixels: Array) -> Array:
        """Which pixels of the slice lie in the body. What is as thin as a letter is left out, even if it touches."""
        trunk = _largest(ndimage.binary_opening(self.body, iterations=4))
        rows, cols = (np.arange(length) // self.cell for length in pixels.shape)
        return np.pad(trunk, (0, 1))[np.ix_(rows, cols)]

    def values(self, pixels: Array, mask: Array) -> Array:
        """The pixels well inside one of the masks."""
        return pixels[self.cell // 2 :: self.cell, self.cell // 2 :: self.cell][ndimage.binary_erosion(mask, None, 2)]


def extent(mask: Array, axis: int) -> int:
    """Its width for axis 0, and its height for axis 1."""
    filled = np.flatnonzero(mask.any(axis=axis))
    return int(np.ptp(filled)) + 1 if len(filled) else 1


def _largest(mask: Array) -> Array:
    labels, found = ndimage.label(mask)
    return labels == np.bincount(labels.ravel())[1:].argmax() + 1 if found else mask


def has_air_at_zero(stored: Array) -> bool:
    """Whether much of a scan (slices, rows, cols) is near 1,024. Soft tissue can be so even, but not bone."""
    sample = stored[:: max(1, len(stored) // 16), ::4, ::4]
    body = sample[sample > RAW_AIR - 400].astype(np.float32)
    return bool(len(body) > sample.size / 10 and np.mean(np.abs(body - RAW_AIR) < 200) > 0.6)


def guessed_axes(hu: Array) -> tuple[str, float]:
    """Where the columns, rows and slices of `hu` (slices, rows, cols) run to, such as "LPS", and the size of a pixel.

    A chest is wider than it is deep, has its spine at the back, and tapers to the neck. Left is a mere convention.
    """
    sample = hu[np.unique(np.linspace(0, len(hu) - 1, 16).round().astype(int))]
    chests = [Chest.of(pixels > AERATED) for pixels in sample]
    fullest = max(chests, key=lambda chest: chest.lungs.sum())
    if not fullest.lungs.any():
        return "LPS", 1.0
    is_sideways = extent(fullest.body, 1) > extent(fullest.body, 0)
    lungs = [chest.lungs for chest in chests if chest.lungs.sum() > fullest.lungs.sum() / 10]
    if is_sideways:
        sample, lungs = sample.swapaxes(1, 2), [mask.T for mask in lungs]
        fullest = Chest(fullest.body.T, fullest.lungs.T, fullest.cell)
    depthwise = "P" if _has_spine_below(sample, fullest) else "A"
    widths = [np.nonzero(mask)[1].std() for mask in lungs]
    upwards = "I" if np.dot(widths - np.mean(widths), np.arange(len(widths))) > 0 else "S"
    return (f"{depthwise}L" if is_sideways else f"L{depthwise}") + upwards, fullest.pixel_mm


def _has_spine_below(hu: Array, chest: Chest) -> bool:
    """The spine is in every slice. The breastbone and a heart full of contrast are in only some."""
    row, col = (np.array(ndimage.center_of_mass(chest.body)) * chest.cell).astype(int)
    reach = extent(chest.body, 0) * chest.cell // 12
    bone = (hu[:, :, max(0, col - reach) : col + reach] > BONE).sum(axis=2)
    above, below = (np.quantile(half.sum(axis=1), 0.2) for half in (bone[:, :row], bone[:, row:]))
    return bool(below >= above)
