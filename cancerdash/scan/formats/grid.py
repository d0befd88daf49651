"""A regular grid of voxels as a Volume, which is how research formats hold a scan."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Question
from cancerdash.scan.formats.anatomy import RAW_AIR, WAS_RAW, guessed_axes, has_air_at_zero
from cancerdash.scan.volume import (
    NOT_AXIAL,
    SIDES_UNKNOWN,
    SLICE_MM,
    Geometry,
    Turn,
    Volume,
    check_scale,
    check_size,
    hounsfield,
    pose_of,
)

DIRECTIONS = {"L": (1, 0, 0), "R": (-1, 0, 0), "P": (0, 1, 0), "A": (0, -1, 0), "S": (0, 0, 1), "I": (0, 0, -1)}
MIRRORED = str.maketrans("LR", "RL")
USUAL_LENGTH_MM, USUAL_STEP_MM = 320, (0.6, 2.5)


def check_shape(name: str, shape: Sequence[int]) -> None:
    """Before the voxels are unpacked. `shape` is (columns, rows, slices) in the usual order."""
    cols, rows, slices, *others = (*shape, 1, 1)
    if np.prod(others) != 1:
        raise InputError(f"“{name}” holds several volumes, or colours. Save the chest CT alone.")
    shortest, middle, longest = sorted([cols, rows, slices])
    check_size(f"“{name}”", shortest, middle, longest)


def is_identity(affine: Array) -> bool:
    """What programs write when they do not know the geometry. Formats differ in their signs."""
    return np.allclose(np.abs(affine), np.eye(3, 4))


def grid_volume(name: str, voxels: Array, affine: Array, given: Geometry, *, scaled: bool, oriented: bool) -> Volume:
    """`affine` (3, 4) takes an index of `voxels` to patient coordinates.

    `scaled` and `oriented` say whether its lengths and its directions can be believed. Where they cannot, and are not
    `given`, they are estimated from the chest, and the Volume asks.
    """
    shape = (*voxels.shape, 1, 1)[:3]
    spacing = np.linalg.norm(affine[:, :3], axis=0)
    if not (np.isfinite(affine).all() and spacing.all()):
        raise InputError(f"“{name}” gives its voxels no size. Export it again.")
    up = int(np.abs(affine[2, :3] / spacing).argmax()) if oriented else _stacked_axis(shape)
    order = [*(axis for axis in range(3) if axis != up), up]
    for axis in order[:2]:
        if shape[axis] == 1 or spacing[axis] > max(1.5, 1.5 * spacing.min()):
            plane = "sagittal" if abs(affine[0, axis]) > abs(affine[1, axis]) else "coronal"
            raise InputError(f"“{name}” " + NOT_AXIAL.format(plane=plane))
    hu, cautions = _in_hounsfield(name, voxels.reshape(shape).transpose(order[::-1]))
    directions, spacing = (affine[:, :3] / spacing)[:, order], spacing[order]
    stored_z_mm = (affine[2, 3] + affine[2, up] * np.arange(len(hu))).round(2) if affine[2, up] else np.arange(len(hu))

    questions = []
    guess, pixel_mm = ("", 0.0) if scaled and oriented else guessed_axes(hu)
    if not scaled:
        spacing = np.array([pixel_mm, pixel_mm, np.clip(USUAL_LENGTH_MM / len(hu), *USUAL_STEP_MM)]).round(2)
    spacing = _with_given_scale(name, spacing, given)
    if not scaled and not (given.pixel_mm and (given.slice_mm or len(hu) == 1)):
        questions.append(_scale_question(spacing))
    if given.axes or not oriented:
        directions = _directions(given.axes or guess)
    if not (given.axes or oriented):
        questions.append(_sides_question(guess))
        cautions.append(SIDES_UNKNOWN)

    volume, head_first = _posed(hu, directions * spacing, affine[:, 3])
    return replace(volume, cautions=tuple(cautions), questions=tuple(questions), stored_z_mm=stored_z_mm[head_first])


def _stacked_axis(shape: Sequence[int]) -> int:
    """A slice is square, so the odd axis out runs through the stack."""
    return 0 if shape[1] == shape[2] != shape[0] else 2


def _in_hounsfield(name: str, stored: Array) -> tuple[Array, list[str]]:
    is_raw = has_air_at_zero(stored)
    if not is_raw and not np.nanmin(stored) <= -300:
        raise InputError(f"“{name}” is not a CT in Hounsfield units: nothing in it is as dark as air or lung.")
    offset = np.float32(RAW_AIR if is_raw else 0)
    hu = np.stack([hounsfield(values - offset) for values in stored])
    return hu, [WAS_RAW] if is_raw else []


def _with_given_scale(name: str, spacing: Array, given: Geometry) -> Array:
    across, down = spacing[:2] if given.pixel_mm is None else (given.pixel_mm, given.pixel_mm)
    check_scale(f"“{name}”", np.array([across, down]))
    low, high = SLICE_MM
    if given.slice_mm is not None and not low <= given.slice_mm <= high:
        raise InputError(f"A chest CT's slices are between {low:g} and {high:g} mm apart.", option="slice_mm")
    return np.array([across, down, given.slice_mm or spacing[2]])


def _directions(axes: str) -> Array:
    directions = np.array([DIRECTIONS.get(letter, (0, 0, 0)) for letter in axes.upper()]).T
    if len(axes) != 3 or not np.linalg.det(directions) or not directions[2, 2]:
        raise InputError(
            f"“{axes}” names no axes. Give three letters, for where the columns, rows and slices run to: "
            "L or R, and P or A, in either order, and then S or I.",
            option="axes",
        )
    return directions


def _posed(hu: Array, steps: Array, origin: Array) -> tuple[Volume, Array]:
    """The volume, and the stored number of each of its slices. `steps` (3, 3) has a column an axis."""
    across, down, up = steps.T
    head_first = np.arange(len(hu))[:: -1 if up[2] > 0 else 1]
    firsts = origin + head_first[:, None] * up
    turn, z_mm = Turn.of(across, down), firsts[:, 2].round(2)
    pixel_mm = np.linalg.norm([across, down] if turn.swap else [down, across], axis=1)
    pose = pose_of(turn, hu.shape[1:], across, down, firsts, z_mm)
    return Volume(turn.applied(hu[head_first]), pixel_mm, z_mm, float(np.linalg.norm(up)), turn, pose=pose), head_first


def _scale_question(spacing: Array) -> Question:
    message = (
        "The file gives no scale that can be believed. What are the size of a pixel and the step between slices? "
        f"Until both are given, they are taken as {spacing[0]:g} and {spacing[2]:g} mm."
    )
    return Question(about="scale", message=message, option="pixel_mm", blocking=False)


def _sides_question(axes: str) -> Question:
    heart = "Choose this if the heart lies mostly on the {} of the picture."
    answers = (
        Answer(label="On the right, as usual", evidence=heart.format("right"), options={"axes": axes}),
        Answer(
            label="On the left, mirrored", evidence=heart.format("left"), options={"axes": axes.translate(MIRRORED)}
        ),
    )
    message = "On which side of the picture is the patient's left? The file does not say, or contradicts itself."
    return Question(about="sides", message=message, option="axes", answers=answers, blocking=False)
