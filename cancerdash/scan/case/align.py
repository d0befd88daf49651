"""Two scans of one chest, brought into line: first by a shift, and then by demons (Thirion 1998).

Both are sampled on grids whose axes are the patient's z, y and x, so that the way each was stored does not matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from cancerdash import progress
from cancerdash.arrays import Array
from cancerdash.scan.lungs import AERATED
from cancerdash.scan.volume import Volume

CELL_MM, COARSE = 2.5, 3  # the shift is sought in cells three times as large
MARGIN_MM, NEAR_MM = 15, 30
LEVELS = ((4, 40, 1.5), (2, 40, 1.5), (1, 20, 1.5))  # of demons: cells merged, iterations, and smoothing in cells
DENSITIES = (-1000, 100)  # ribs slide over the lung, and must not pull it along
LEAST_OVERLAP = 0.3  # of the smaller scan
LEAST_AGREEMENT = 0.55  # two patients' scans reach about 0.4, and one patient's 0.9
ALIGNING = progress.Series("Scans aligned", progress.PART)


class Grid(NamedTuple):
    hu: Array  # float32 (z, y, x); NaN where the scan does not reach
    origin: Array  # (z, y, x) of the first cell, in mm

    def cells_of(self, points: Array) -> Array:
        return (points[..., ::-1] - self.origin) / CELL_MM

    def distances_mm(self, point: Array) -> Array:
        axes = zip(np.ogrid[tuple(map(slice, self.hu.shape))], self.cells_of(point).tolist(), strict=True)
        return CELL_MM * np.sqrt(sum((axis - at) ** 2 for axis, at in axes))


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where each point of a later scan lay in an earlier one. Points (…, 3) are in patient coordinates."""

    later: Grid
    shift_mm: Array  # (3, z, y, x): the displacement in x, y and z of each of its cells
    vessels: tuple[Array, Array]  # the fine detail of each scan's lungs, on that grid; 0 elsewhere

    def to_earlier(self, points: Array) -> Array:
        cells = self.later.cells_of(points).reshape(-1, 3).T
        shifts = [ndimage.map_coordinates(axis, cells, order=1, mode="nearest") for axis in self.shift_mm]
        return points + np.transpose(shifts).reshape(points.shape)

    def to_later(self, points: Array) -> Array:
        guess = points
        for _ in range(20):  # the field is smooth, so this settles
            guess = guess + points - self.to_earlier(guess)
        return guess

    def agreement(self, near: Array | None = None, beyond_mm: float = 0) -> float:
        """The correlation of the two scans' vessels: everywhere, or in a shell round a point of the later one."""
        one, other = self.vessels
        if near is not None:
            distance = self.later.distances_mm(near)
            shell = (distance > beyond_mm) & (distance < beyond_mm + NEAR_MM)
            one, other = one[shell], other[shell]
        return float((one * other).sum() / (np.sqrt((one**2).sum() * (other**2).sum()) + 1e-9))


def align(later: Volume, earlier: Volume, ignored: Sequence[tuple[Array, float]] = ()) -> Alignment:
    """`ignored` has the centre and radius of balls in the later scan that may have changed, and so must not pull."""
    progress.emit(ALIGNING, 0, len(LEVELS) + 1)
    fixed, moving = _grid(later), _grid(earlier)
    for centre, radius_mm in ignored:
        fixed.hu[fixed.distances_mm(centre) < radius_mm + CELL_MM] = np.nan
    offset = _best_shift(fixed.hu, moving.hu)
    field = np.broadcast_to(offset.astype(np.float32)[:, None, None, None], (3, *fixed.hu.shape))  # in cells
    for done, level in enumerate(LEVELS, 1):
        progress.emit(ALIGNING, done, len(LEVELS) + 1)
        field = field + _demons(fixed.hu, _warped(moving.hu, field), *level)
    warped = _warped(moving.hu, field)
    lung = ndimage.binary_erosion(_lung(fixed.hu) & np.isfinite(warped), iterations=2)
    # Compressed, so that a few large vessels, or a nodule, do not stand for all the small ones.
    one, other = (np.tanh(_detail(hu, 1.5) / 60) * lung for hu in (fixed.hu, warped))
    shift_mm = CELL_MM * field + (moving.origin - fixed.origin).astype(np.float32)[:, None, None, None]
    progress.emit(ALIGNING, len(LEVELS) + 1, len(LEVELS) + 1)
    return Alignment(fixed, shift_mm[::-1], (one, other))


def _grid(volume: Volume) -> Grid:
    """The box round the lungs."""
    merged = np.maximum(1, np.floor(CELL_MM / np.array([volume.step_mm, *volume.pixel_mm]) + 0.2)).astype(int)
    size = volume.hu.shape // merged
    hu = np.zeros(size, np.float32)
    for start in np.ndindex(*merged):
        hu += volume.hu[tuple(map(slice, start, size * merged, merged))].clip(*DENSITIES)
    hu /= merged.prod()
    middle = (merged - 1) / 2
    lung = np.argwhere(_lung(hu))
    points = volume.to_patient((lung[::7] if len(lung) else np.array([[0, 0, 0], size - 1])) * merged + middle)
    low, high = points.min(axis=0)[::-1] - MARGIN_MM, points.max(axis=0)[::-1] + MARGIN_MM
    shape = np.ceil((high - low) / CELL_MM).astype(int)
    places = volume.from_patient((np.moveaxis(np.indices(shape), 0, -1) * CELL_MM + low)[..., ::-1])
    sampled = ndimage.map_coordinates(hu, np.moveaxis((places - middle) / merged, -1, 0), order=1, mode="nearest")
    return Grid(np.where(volume.covers(places), sampled, np.float32("nan")), low)


def _lung(hu: Array) -> Array:
    """Roughly: air with tissue to its left and right, in front and behind, and the vessels in it."""
    tissue = ndimage.binary_opening(hu > AERATED, np.ones((1, 3, 3)))
    inside = ~tissue & np.isfinite(hu)
    for axis in (1, 2):
        passed = np.cumsum(tissue, axis, dtype=np.int16)
        inside &= (passed > 0) & (passed < passed.max(axis, keepdims=True))
    return ndimage.binary_opening(inside, iterations=2)


def _detail(hu: Array, cells: float) -> Array:
    """Less its local mean, since lung is denser on breathing out."""
    known = np.isfinite(hu)
    mean = ndimage.gaussian_filter(np.nan_to_num(hu), cells) / (
        ndimage.gaussian_filter(known.astype("f"), cells) + 1e-6
    )
    return np.nan_to_num(hu - mean)


def _best_shift(fixed: Array, moving: Array) -> Array:
    """In cells. It is the best correlation over the part that both scans cover, however short one is."""
    one, other = (hu[::COARSE, ::COARSE, ::COARSE] for hu in (fixed, moving))
    shape = [fft.next_fast_len(length, real=True) for length in np.add(one.shape, other.shape)]

    def powers(hu: Array) -> list[Array]:
        values = np.nan_to_num(hu.astype(float) / 1000)
        return [fft.rfftn(each, shape) for each in (np.isfinite(hu), values, values**2)]

    ones, others = powers(one), powers(other)

    def total(of_one: int, of_other: int) -> Array:
        """At each shift, the sum over the overlap of the product of these powers."""
        return fft.irfftn(ones[of_one].conj() * others[of_other], shape)

    overlap, sum_one, sum_other = total(0, 0).clip(1), total(1, 0), total(0, 1)
    variances = (total(2, 0) - sum_one**2 / overlap) * (total(0, 2) - sum_other**2 / overlap)
    correlation = (total(1, 1) - sum_one * sum_other / overlap) / np.sqrt(variances.clip(1e-3))
    share = overlap / overlap.max()
    best = np.unravel_index(np.where(share > LEAST_OVERLAP, correlation * share**0.2, -1).argmax(), shape)
    return COARSE * np.where(np.less(best, other.shape), best, np.subtract(best, shape))


def _warped(hu: Array, field: Array) -> Array:
    return ndimage.map_coordinates(hu, np.indices(field.shape[1:], np.float32) + field, order=1, cval=np.nan)


def _demons(fixed: Array, moving: Array, merged: int, iterations: int, smoothing: float) -> Array:
    """The displacement (3, z, y, x), in cells, that brings `moving` on to `fixed`."""
    import SimpleITK as sitk

    shared = np.isfinite(fixed + moving)  # elsewhere both are made blank, so that nothing pulls
    details = (_detail(np.where(shared, hu, np.float32("nan")), 2 * merged) for hu in (fixed, moving))
    full = [sitk.GetImageFromArray(detail) for detail in details]
    shrink = np.minimum(merged, np.maximum(1, np.array(fixed.shape[::-1]) // 8)).tolist()
    demons = sitk.FastSymmetricForcesDemonsRegistrationFilter()
    demons.SetNumberOfIterations(iterations)
    demons.SetStandardDeviations(smoothing)
    field = demons.Execute(*(sitk.BinShrink(image, shrink) for image in full))
    field = sitk.Resample(field, full[0], useNearestNeighborExtrapolator=True)
    return np.moveaxis(sitk.GetArrayFromImage(field).astype(np.float32), -1, 0)[::-1]
