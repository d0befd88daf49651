"""The lungs in three dimensions, from density alone."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import ndimage

from cancerdash.arrays import Array
from cancerdash.scan.grid import COARSE_MM, Grid, axes_mm
from cancerdash.scan.lungs import lungs_in
from cancerdash.scan.volume import Place, Volume

WELL_AERATED_HU = -600  # a voxel that the diaphragm runs through is denser, so it parts lung from gut
GAS_HU = -940  # lung holds tissue, so unless it has emphysema it is denser than this
LEAST_SHARE, LEAST_SHARE_OF_GAS = 0.02, 0.25  # of the largest airspace, for another to count as lung
NARROWEST_CHEST_MM = 150  # across both lungs
DENT_MM = 20  # the radius of the ball that is rolled over the lungs


class Chest(NamedTuple):
    grid: Grid  # coarse, over the whole Volume
    hu: Array
    aerated: Array  # bool: the airways and the air-filled lung
    lungs: Array  # bool: that with its vessels, and with the dents filled that lesions make
    distances_mm: Array  # from each voxel to `lungs`

    def is_near(self, points: Array, mm: float) -> Array:
        """Whether each of `points` is in the lungs, or within `mm` of them."""
        return self.distances_mm[self.grid.nearest(points)] <= mm


_chests: WeakKeyDictionary[Volume, Chest] = WeakKeyDictionary()


def chest_of(volume: Volume) -> Chest:
    if volume not in _chests:
        grid = Grid.between(np.zeros(3), np.array([axis[-1] for axis in axes_mm(volume)]), COARSE_MM)
        hu = grid.sample(volume)
        aerated = _aerated(hu)
        lungs = _without_dents(aerated)
        _chests[volume] = Chest(grid, hu, aerated, lungs, _distances_mm(lungs))
    return _chests[volume]


def side_of(volume: Volume, place: Place) -> str | None:
    """The patient's "left" or "right". None where the file does not say, or the view does not show both lungs."""
    chest = chest_of(volume)
    midline = _midline(chest.aerated)
    if midline is None or not volume.sides_known:
        return None
    return "left" if volume.in_mm(place)[1] > chest.grid.axes_mm[2][midline] else "right"


def _midline(aerated: Array) -> int | None:
    """The column in the deepest valley between two hills of lung."""
    air = ndimage.uniform_filter1d(aerated.sum(axis=(0, 1), dtype=float), 5)
    lower_hill = np.minimum(np.maximum.accumulate(air), np.maximum.accumulate(air[::-1])[::-1])
    column = int((lower_hill - air).argmax())
    is_wide = np.ptp(np.flatnonzero(air > 0)) * COARSE_MM > NARROWEST_CHEST_MM if air.any() else False
    return column if is_wide and air[column] < 0.7 * lower_hill[column] else None


def _aerated(hu: Array) -> Array:
    """The largest airspace in the body, the others that lie beside it, and the airways that join them.

    Airspaces are eroded before they are told apart, since gas in the gut can touch the lung through the diaphragm.
    """
    air = np.stack([_air_in_body(plane) for plane in hu])
    labels, count = ndimage.label(ndimage.binary_erosion(air & (hu < WELL_AERATED_HU), border_value=1))
    if not count:
        return air
    within, depth = labels[labels > 0] - 1, np.nonzero(labels)[0]
    sizes = np.bincount(within)
    mean_depth, mean_hu = (np.bincount(within, values) / sizes for values in (depth, hu[labels > 0]))
    is_level = mean_depth <= np.quantile(depth[within == sizes.argmax()], 0.9)
    least_share = np.where(mean_hu > GAS_HU, LEAST_SHARE, LEAST_SHARE_OF_GAS)
    lungs = np.append(False, is_level & (sizes >= least_share * sizes.max()))[labels]
    is_low = np.arange(len(hu))[:, None, None] > np.median(np.nonzero(lungs)[0])
    airways = ndimage.binary_propagation(lungs, mask=lungs | (air & ~is_low))
    gut = np.append(False, mean_hu <= GAS_HU)[labels] & ~airways
    return ndimage.binary_dilation(airways, iterations=3, mask=air & ~ndimage.binary_dilation(gut, iterations=3))


def _air_in_body(plane: Array) -> Array:
    return lungs_in(plane, np.full(2, COARSE_MM)).mask


def _distances_mm(mask: Array) -> Array:
    return ndimage.distance_transform_edt(~mask, COARSE_MM) if mask.any() else np.full(mask.shape, np.inf)


def _without_dents(aerated: Array) -> Array:
    """A morphological closing of each lung by itself, so that the mediastinum is not taken for a dent."""
    is_left = np.arange(aerated.shape[2]) > (_midline(aerated) or 0)
    return _closed(aerated & is_left) | _closed(aerated & ~is_left)


def _closed(lung: Array) -> Array:
    closed = lung.copy()
    reach = 2 * int(DENT_MM / COARSE_MM) + 5
    for box in ndimage.find_objects(ndimage.maximum_filter(lung, reach).astype(np.int8)):  # the rest stays empty
        closed[box] = _distances_mm(_distances_mm(lung[box]) > DENT_MM) > DENT_MM
    return closed
