"""A Volume on cubic voxels. Points are (depth, down, across) in mm from its first voxel; depth is towards the feet."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from cancerdash.arrays import Array
from cancerdash.scan.volume import Place, Volume

FINE_MM, COARSE_MM = 1.2, 3.6  # the voxels on which nodules are looked for, and masses and lungs


def axes_mm(volume: Volume) -> list[Array]:
    """Where the Volume's slices, rows and columns lie."""
    in_plane = (np.arange(size) * mm for size, mm in zip(volume.hu.shape[1:], volume.pixel_mm, strict=True))
    return [volume.z_mm[0] - volume.z_mm, *in_plane]


def point_of(volume: Volume, place: Place) -> Array:
    return np.array([volume.z_mm[0] - volume.z_mm[place.slice], *volume.in_mm(place)])


def place_of(volume: Volume, point: Array) -> Place:
    """The place in the nearest slice."""
    row, col = np.clip(point[1:] / volume.pixel_mm, 0, np.array(volume.hu.shape[1:]) - 1).tolist()
    return Place(int(np.abs(axes_mm(volume)[0] - point[0]).argmin()), row, col)


class Grid(NamedTuple):
    origin: Array  # the point at the middle of the first voxel
    shape: tuple[int, ...]
    mm: float

    @classmethod
    def between(cls, low: Array, high: Array, mm: float, multiple: int = 1) -> "Grid":
        """The least grid that spans two corners, and whose sides are multiples of `multiple` voxels."""
        shape = np.ceil(((high - low) / mm + 1) / multiple).astype(int) * multiple
        return cls.around((low + high) / 2, tuple(shape.tolist()), mm)

    @classmethod
    def around(cls, centre: Array, shape: tuple[int, ...], mm: float) -> "Grid":
        return cls(centre - (np.array(shape) - 1) / 2 * mm, shape, mm)

    @property
    def axes_mm(self) -> list[Array]:
        return [start + np.arange(size) * self.mm for start, size in zip(self.origin, self.shape, strict=True)]

    def points(self, voxels: Array) -> Array:
        """Of indices (…, 3)."""
        return self.origin + voxels * self.mm

    def nearest(self, points: Array) -> tuple[Array, ...]:
        """An index into the grid, for points (3,) or (n, 3)."""
        voxels = np.rint((points - self.origin) / self.mm).astype(int)
        return tuple(np.clip(voxels, 0, np.array(self.shape) - 1).T)

    def is_scanned(self, volume: Volume) -> Array:
        """Bool (depth, 1, 1): the layers between the scan's ends. Beyond them, samples repeat the last slice."""
        depth, margin = self.axes_mm[0][:, None, None], volume.step_mm / 2
        return (depth >= -margin) & (depth <= np.ptp(volume.z_mm) + margin)

    def sample(self, volume: Volume) -> Array:
        """Hounsfield units, float32."""
        return resampled(volume.hu, axes_mm(volume), self.axes_mm)


def resampled(values: Array, source: list[Array], target: list[Array]) -> Array:
    """`values` (slices, rows, cols), which lie at the rising positions `source`, at the positions `target`.

    It interpolates linearly where the target is finer, averages where it is coarser, and repeats the edge beyond it.
    """
    boxes, (slices, rows, cols) = zip(*map(_tent_weights, source, target), strict=True)
    planes = np.stack([(cols @ (rows @ plane.astype(np.float32)).T).T for plane in values[boxes]])
    return (slices @ planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])


def _tent_weights(source: Array, target: Array) -> tuple[slice, csr_array]:
    """The part of `source` that is needed, and its weights (targets, sources in that part).

    They are sparse, because a dense product starts BLAS threads that spin, and take the cores from the networks.
    """
    at = np.interp(target, source, np.arange(len(source)))
    reach = np.diff(at).max(initial=1)
    part = slice(max(int(at[0] - reach), 0), min(int(at[-1] + reach) + 1, len(source)))
    weights = np.maximum(reach - np.abs(at[:, None] - np.arange(part.start, part.stop)), 0)
    return part, csr_array(weights / weights.sum(axis=1, keepdims=True), dtype=np.float32)
