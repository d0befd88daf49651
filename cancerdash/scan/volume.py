"""A CT as a radiologist looks at it, and the way back to the pixels as they were stored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.findings import Question
from cancerdash.scan.lungs import AIR, Lungs, lungs_in

DENSEST = 3071
MOST_SLICES, MOST_VOXELS, MOST_SIDE = 3000, 1_000_000_000, 4096
PIXEL_MM, SLICE_MM = (0.05, 3.0), (0.1, 10.0)
NOT_AXIAL = "is not axial but {plane}. The model knows only axial slices: open the axial series."
SIDES_UNKNOWN = "The file does not say how the patient lay, so left and right are not marked."
SUPINE = np.eye(4)[[2, 1, 0, 3]]  # the pose of level slices whose first pixel is at x = y = 0


class Turn(NamedTuple):
    """What is done to stored pixels to bring the patient's front to the top, and their left to the right."""

    swap: bool = False
    flip_rows: bool = False
    flip_cols: bool = False

    @classmethod
    def of(cls, across: Array, down: Array) -> "Turn":
        """From the directions of a stored row and column, where x is to the patient's left and y to their back."""
        swap = bool(abs(across[1]) > abs(across[0]))
        if swap:
            across, down = down, across
        return cls(swap, bool(down[1] < 0), bool(across[0] < 0))

    def applied(self, slices: Array) -> Array:
        turned = slices.swapaxes(1, 2) if self.swap else slices
        return turned[:, :: -1 if self.flip_rows else 1, :: -1 if self.flip_cols else 1]

    def undone(self, slices: Array) -> Array:
        flipped = self._replace(swap=False).applied(slices)
        return flipped.swapaxes(1, 2) if self.swap else flipped


class Place(NamedTuple):
    """A point of a Volume's `hu`."""

    slice: int
    row: float
    col: float


class StoredPlace(NamedTuple):
    """A point as its file has it, and as users name it: a pixel of the stored array, and its slice's position."""

    col: float
    row: float
    z_mm: float


class Geometry(NamedTuple):
    """What the user says of a file that does not give its own scale or sides."""

    pixel_mm: float | None = None
    slice_mm: float | None = None  # from one slice to the next
    axes: str | None = None  # where the stored columns, rows and slices run to, such as "LPS"


AS_STATED = Geometry()


@dataclass(eq=False)
class Volume:
    """Axial slices in Hounsfield units, and where they lie in the patient.

    Patient coordinates are DICOM's, in mm: x to the patient's left, y to their back and z to their head. Slices may
    be unevenly spaced, so `affine` starts from a slice's `z_mm` and not from its number.
    """

    hu: Array  # int16 (slices, rows, cols), turned, from head to feet
    pixel_mm: Array  # between rows, and between columns
    z_mm: Array  # of each slice
    thickness_mm: float | None = None
    turn: Turn = field(default_factory=Turn)
    cautions: tuple[str, ...] = ()
    is_picture: bool = False
    pose: Array = field(default_factory=SUPINE.copy)  # (4, 4): from (z_mm, mm down, mm across, 1) to (x, y, z, 1)
    patient: str = field(default="", repr=False)  # a digest of their identifiers, where the files have any
    taken: date | None = field(default=None, repr=False)
    frames: tuple[Any, ...] = field(default=(), repr=False)  # each slice's DICOM frame, for a SEG to refer to
    stored_z_mm: Array | None = None  # what the file gives for `z_mm`, where that is not to be believed
    questions: tuple[Question, ...] = ()  # about the "scale" or the "sides"
    given: Geometry = AS_STATED
    _lungs: dict[int, Lungs] = field(default_factory=dict, init=False, repr=False)

    @property
    def sides_known(self) -> bool:
        return not self.is_picture and SIDES_UNKNOWN not in self.cautions

    @property
    def scale_known(self) -> bool:
        return all(question.about != "scale" for question in self.questions)

    @property
    def positions(self) -> Array:
        """The z by which users name each slice."""
        return self.z_mm if self.stored_z_mm is None else self.stored_z_mm

    @property
    def step_mm(self) -> float:
        return float(np.median(-np.diff(self.z_mm))) if len(self.hu) > 1 else self.thickness_mm or 1.0

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the pixels, by which a case file knows its scan."""
        digest = sha256(repr(self.hu.shape).encode())
        for pixels in self.hu:
            digest.update(pixels.astype("<i2").tobytes())
        return digest.hexdigest()[:32]

    @property
    def affine(self) -> Array:
        """(4, 4): from (z_mm, row, col, 1) to patient coordinates (x, y, z, 1)."""
        return self.pose @ np.diag([1, *self.pixel_mm, 1])

    def to_patient(self, places: Place | Array) -> Array:
        """Patient coordinates (…, 3) of places (…, 3). A slice number may be a fraction, or beyond the scan."""
        points = np.array(places, float)
        points[..., 0] = -_extended(points[..., 0], np.arange(len(self.hu)), -self.z_mm, self.step_mm)
        return points @ self.affine[:3, :3].T + self.affine[:3, 3]

    def from_patient(self, points: Array) -> Array:
        """The inverse of `to_patient`: (slice, row, col), in fractions, of points (…, 3)."""
        places = (points - self.affine[:3, 3]) @ np.linalg.inv(self.affine[:3, :3]).T
        places[..., 0] = _extended(-places[..., 0], -self.z_mm, np.arange(len(self.hu)), 1 / self.step_mm)
        return places

    def covers(self, places: Array) -> Array:
        """Whether places (…, 3) lie within the scan, and not in a gap between its slices."""
        inside = ((places >= -0.5) & (places <= np.subtract(self.hu.shape, 0.5))).all(axis=-1)
        numbers = np.arange(len(self.hu))
        z_mm, nearest_mm = (np.interp(at, numbers, self.z_mm) for at in (places[..., 0], places[..., 0].round()))
        return inside & (np.abs(z_mm - nearest_mm) <= self.step_mm)

    def reformatted(self, axis: int, number: int, slab_mm: float = 0) -> Array:
        """An axial (0), coronal (1) or sagittal (2) image, or the densest of a slab round it.

        The rows of the last two are `step_mm` apart, and a gap between slices is left as air.
        """
        image = np.moveaxis(self.hu, axis, 0)[self.slab(axis, number, slab_mm)].max(axis=0)
        if axis == 0:
            return image
        z_mm = self.z_mm[0] - self.step_mm * np.arange(round(np.ptp(self.z_mm) / self.step_mm) + 1)
        nearest = np.interp(-z_mm, -self.z_mm, np.arange(len(self.hu))).round().astype(int)
        return np.where(np.abs(self.z_mm[nearest] - z_mm)[:, None] < self.step_mm, image[nearest], AIR)

    def slab(self, axis: int, number: int, mm: float) -> slice:
        reach = round(mm / 2 / [self.step_mm, *self.pixel_mm][axis])
        return slice(max(0, number - reach), number + reach + 1)

    def nearest(self, place: Array) -> Place:
        """A place (3,) in fractions, moved to the nearest slice and into the scan."""
        number, row, col = np.clip(place, 0, np.subtract(self.hu.shape, 1)).tolist()
        return Place(round(number), row, col)

    def slices_in(self, mm: float) -> int:
        """At least one."""
        return max(1, round(mm / self.step_mm))

    def lungs(self, number: int) -> Lungs:
        if number not in self._lungs:
            self._lungs[number] = lungs_in(self.hu[number], self.pixel_mm)
        return self._lungs[number]

    def in_mm(self, place: Place) -> Array:
        """Down and across its slice."""
        return self.pixel_mm * place[1:]

    def place(self, *, col: float, row: float, z_mm: float | None = None) -> Place:
        """The place of a pixel as stored, in the slice nearest to `z_mm`."""
        rows, cols = self.hu.shape[:0:-1] if self.turn.swap else self.hu.shape[1:]
        if not (0 <= col <= cols - 1 and 0 <= row <= rows - 1):
            raise InputError(f"Column {col:g}, row {row:g} is outside the image, which is {cols} wide and {rows} high.")
        return Place(self._slice_at(z_mm), *self._flipped(*((col, row) if self.turn.swap else (row, col))))

    def stored(self, place: Place) -> StoredPlace:
        row, col = map(round, self._flipped(place.row, place.col))
        if self.turn.swap:
            row, col = col, row
        return StoredPlace(col=col, row=row, z_mm=float(self.positions[place.slice]))

    def _flipped(self, row: float, col: float) -> tuple[float, float]:
        _, rows, cols = self.hu.shape
        return rows - 1 - row if self.turn.flip_rows else row, cols - 1 - col if self.turn.flip_cols else col

    def _slice_at(self, z_mm: float | None) -> int:
        if self.is_picture or (z_mm is None and len(self.hu) == 1):
            return 0
        span = f"from {self.positions.min():g} to {self.positions.max():g} mm"
        if z_mm is None:
            raise InputError(f"The scan has {len(self.hu)} slices, so a spot needs its z as well, {span}.")
        nearest = int(np.abs(self.positions - z_mm).argmin())
        if not abs(self.positions[nearest] - z_mm) <= max(self.step_mm, self.thickness_mm or 0):
            raise InputError(f"There is no slice at z = {z_mm:g} mm. The scan runs {span}.")
        return nearest


class Series(NamedTuple):
    """Something in an upload that may be a chest CT. Its pixels are decoded only when it is chosen."""

    label: str
    merit: tuple[float, ...]  # for reading lungs; the highest is tried first
    load: Callable[[Geometry], Volume]
    patient: str = ""  # as in a Volume


def pose_of(turn: Turn, stored_shape: tuple[int, ...], across: Array, down: Array, firsts: Array, z_mm: Array) -> Array:
    """A Volume's pose, from how its slices were stored.

    `across` and `down` (3,) lead from a stored pixel to the next column and row, `firsts` (slices, 3) are the first
    stored pixels, all in patient coordinates, and `stored_shape` is (rows, cols).
    """
    steps, (rows, cols) = [down, across], stored_shape
    if turn.swap:
        steps, (rows, cols) = [across, down], (cols, rows)
    # A tilted gantry shears the stack, so the way from slice to slice is not at right angles to them.
    up = (firsts[0] - firsts[-1]) / (z_mm[0] - z_mm[-1]) if len(z_mm) > 1 else np.array([0, 0, 1.0])
    origin = firsts[0] - z_mm[0] * up
    for axis, (flipped, length) in enumerate([(turn.flip_rows, rows), (turn.flip_cols, cols)]):
        if flipped:
            origin = origin + (length - 1) * steps[axis]
            steps[axis] = -steps[axis]
    columns = [up, *(step / np.linalg.norm(step) for step in steps), origin]
    return np.vstack([np.column_stack(columns), [0, 0, 0, 1]])


def _extended(at: Array, known: Array, values: Array, slope: float) -> Array:
    """Linear interpolation that goes on beyond its ends."""
    return np.interp(at, known, values) + slope * (at - np.clip(at, known[0], known[-1]))


def hounsfield(values: Array) -> Array:
    """Whole numbers, with the padding that scanners put in the corners raised to air."""
    return np.rint(np.nan_to_num(values, nan=AIR).clip(AIR, DENSEST)).astype(np.int16)


def check_size(name: str, slices: int, rows: int, cols: int) -> None:
    if slices > MOST_SLICES or max(rows, cols) > MOST_SIDE or slices * rows * cols > MOST_VOXELS:
        raise InputError(
            f"{name} holds {slices:,} × {rows:,} × {cols:,} pixels. The limits are {MOST_SLICES:,} slices, "
            f"{MOST_SIDE:,} pixels a side and {MOST_VOXELS:,} in all. Export the chest alone."
        )
    if min(rows, cols) < 16:
        raise InputError(f"{name} is only {cols} × {rows} pixels, too small to show a nodule.")


def check_scale(name: str, pixel_mm: Array) -> None:
    low, high = PIXEL_MM
    if not np.all((pixel_mm >= low) & (pixel_mm <= high)):
        raise InputError(f"{name} has pixels of {pixel_mm.max():g} mm. A chest CT's are between {low} and {high:g} mm.")
