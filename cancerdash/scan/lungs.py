"""Where the lungs are in one slice, from density alone."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.morphology import convex_hull_image

from cancerdash.arrays import Array

CELL_MM = 2.5
AIR, AERATED = -1024, -400
THICKER_THAN_CLOTHES = 11  # cells
LEAST_CUT_OPEN = 0.03  # of the image, which lung fills much of when the field is narrow
PURE_AIR = -965  # sinuses, gut and the room are below this, and lung, which holds tissue, is above
CLOSE_UP_MM = 130  # a field this small has no room for a chest wall
NARROW_MM = 280  # a wider field shows enough chest wall to tell lung from the room
LEAST_LUNG_CM2, SURELY_LUNG_CM2 = 6, 90


class Lungs(NamedTuple):
    mask: Array  # on a coarse grid
    body: Array
    cell: Array  # pixels a cell, down and across
    cell_mm: Array
    is_chest: bool
    is_close_up: bool

    def distances_mm(self) -> Array:
        """From each cell to the nearest lung. What the lung surrounds counts as lung."""
        if not self.mask.any():
            return np.full(self.mask.shape, np.inf)
        return ndimage.distance_transform_edt(~ndimage.binary_fill_holes(self.mask), self.cell_mm)

    def cells_of(self, pixels: Array) -> tuple[Array, ...]:
        """An index into the grid, for pixels (…, 2)."""
        return tuple(np.clip(pixels // self.cell, 0, np.array(self.mask.shape) - 1).astype(int).T)


def lungs_in(hu: Array, pixel_mm: Array) -> Lungs:
    cell = np.clip(np.round(CELL_MM / pixel_mm), 1, min(hu.shape) // 4).astype(int)
    coarse, cell_mm = _shrunk(hu, cell), cell * pixel_mm
    cm2 = cell_mm.prod() / 100
    air = coarse < AERATED
    body = ndimage.binary_fill_holes(_largest(ndimage.binary_opening(~air)))  # opened, to part it from the couch
    spongy = ndimage.binary_opening(air & (coarse > PURE_AIR), iterations=2)
    field = _without_padding(coarse)
    field_mm = max(field.any(axis=1).sum() * cell_mm[0], field.any(axis=0).sum() * cell_mm[1])
    if field_mm < CLOSE_UP_MM:
        return Lungs(
            air & field, body, cell, cell_mm, bool((air & field & (coarse > PURE_AIR)).sum() * cm2 > 0.3), True
        )
    mask = (air & body) | _cut_open(coarse, air & ~body, body, field_mm)
    core = ndimage.binary_erosion(mask, iterations=2)
    is_lung = core.any() and np.median(coarse[core]) > PURE_AIR and (spongy & mask).sum() * cm2 > LEAST_LUNG_CM2
    return Lungs(mask, body, cell, cell_mm, bool(is_lung or core.sum() * cm2 > SURELY_LUNG_CM2), False)


def _shrunk(hu: Array, cell: Array) -> Array:
    rows, cols = hu.shape // cell * cell
    parts = (hu[row : rows : cell[0], col : cols : cell[1]] for row, col in np.ndindex(*cell))
    return sum(parts, np.zeros(hu.shape // cell, np.float32)) / cell.prod()


def _cut_open(coarse: Array, loose: Array, body: Array, field_mm: float) -> Array:
    """Lung that the body does not enclose, since the field of view cuts the wall. Blankets are as dense as lung."""
    rows, cols = np.ogrid[-1 : 1 : len(loose) * 1j, -1 : 1 : len(loose.T) * 1j]
    # In a narrow field, blankets lie in front and the couch behind, and what is at the sides is lung or the room.
    beside = loose & (np.hypot(rows, cols) < 1) & (np.abs(rows) < 1 / 3)
    loose = loose & (coarse > AIR + 10)  # less the padding of a round field
    if field_mm < NARROW_MM and beside.mean() > LEAST_CUT_OPEN / 3 and np.median(coarse[beside]) > PURE_AIR + 25:
        return ndimage.binary_propagation(beside & loose, mask=loose)
    wide = ndimage.minimum_filter(loose, THICKER_THAN_CLOTHES)
    seeds = wide & (ndimage.uniform_filter(coarse, THICKER_THAN_CLOTHES) > PURE_AIR + 30)
    if seeds.mean() < LEAST_CUT_OPEN or not body.any():
        return np.zeros_like(body)
    within = loose & convex_hull_image(body)
    return ndimage.binary_propagation(seeds & within, mask=within)


def _largest(mask: Array) -> Array:
    labels, found = ndimage.label(mask)
    return labels == np.bincount(labels.ravel())[1:].argmax() + 1 if found else mask


def _without_padding(coarse: Array) -> Array:
    varies = coarse != coarse[0, 0]
    return varies.any(axis=1)[:, None] & varies.any(axis=0)
