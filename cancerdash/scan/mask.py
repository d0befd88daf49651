"""A lesion's outline in three dimensions."""

from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.scan.volume import Place


@dataclass(frozen=True, eq=False)
class Mask:
    """The voxels of a Volume that a lesion fills, kept as the box round them."""

    corner: tuple[int, int, int]  # the slice, row and column of the box's first voxel
    voxels: Array  # bool (slices, rows, cols)

    @property
    def box(self) -> tuple[slice, ...]:
        """An index into the Volume's `hu`, of the shape of `voxels`."""
        return tuple(slice(start, start + size) for start, size in zip(self.corner, self.voxels.shape, strict=True))

    def holds(self, place: Place) -> bool:
        within = np.rint([place.slice, place.row, place.col]).astype(int) - self.corner
        return bool(np.all((within >= 0) & (within < self.voxels.shape)) and self.voxels[*within])
