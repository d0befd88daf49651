"""A lesion's outline and its diameters. Points are (row, col), in mm."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from skimage.measure import find_contours

from cancerdash.arrays import Array


@dataclass(frozen=True)
class Outline:
    points: Array  # closed: the last is the first

    @cached_property
    def long_axis(self) -> Array:
        """The two points that lie farthest distances."""
        distances = np.linalg.norm(self.points[:, None] - self.points, axis=2)
        return self.points[list(np.unravel_index(distances.argmax(), distances.shape))]

    @property
    def long_mm(self) -> float:
        return float(np.linalg.norm(np.diff(self.long_axis, axis=0)))

    @cached_property
    def short_mm(self) -> float:
        """The longest chord at right angles to the long axis."""
        direction = np.diff(self.long_axis, axis=0)[0] / self.long_mm
        along, across = self.points @ direction, self.points @ [-direction[1], direction[0]]
        cuts = np.linspace(along.min(), along.max(), 41)[1:-1, None]
        share = (cuts - along[:-1]) / np.where(np.diff(along) == 0, np.nan, np.diff(along))
        crossings = np.where((share >= 0) & (share <= 1), across[:-1] + share * np.diff(across), np.nan)
        return float((np.nanmax(crossings, axis=1) - np.nanmin(crossings, axis=1)).max())

    @property
    def mean_mm(self) -> float:
        return (self.long_mm + self.short_mm) / 2

    @property
    def area_mm2(self) -> float:
        rows, cols = self.points.T
        return float(abs(rows[:-1] @ cols[1:] - rows[1:] @ cols[:-1]) / 2)

    @property
    def centre(self) -> Array:
        return (self.points.min(axis=0) + self.points.max(axis=0)) / 2


def outline_near(chance: Array, pixel: Array, pixel_mm: float, origin_mm: Array | float = 0.0) -> Outline:
    """The outline, at half its height, of the hill in `chance` that is nearest to `pixel`."""
    level = min(0.5, float(chance.max()) / 2)
    labels = ndimage.label(chance > level)[0]
    inside = np.argwhere(labels)
    nearest = inside[np.linalg.norm(inside - pixel, axis=1).argmin()]
    alone = np.where((labels == 0) | (labels == labels[tuple(nearest)]), chance, 0)
    points = max(find_contours(np.pad(alone, 1), level), key=len) - 1
    return Outline(points * pixel_mm + origin_mm)
