"""DICOM slices as series, and a series as a Volume."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from pydicom.uid import JPEGExtended12Bit

from cancerdash.arrays import Array
from cancerdash.data.isolation import run_isolated
from cancerdash.errors import InputError
from cancerdash.scan.formats.anatomy import RAW_AIR, WAS_RAW, has_air_at_zero
from cancerdash.scan.formats.dicom import AXIAL, Frame
from cancerdash.scan.volume import AIR, AS_STATED, SIDES_UNKNOWN, Geometry, Series, Turn, Volume, check_size, pose_of
from cancerdash.words import count

SHARP_KERNEL = re.compile(r"lung|bone|chest|^[bi][a-z]?[5-8]\d|^fc[358]\d|^y?[cdl]$|^y[ab]$", re.IGNORECASE)
SEAM = 3  # slices, by which the passes of one sweep may overlap


def series_of(keyed: Sequence[tuple[tuple[Any, ...], Frame]], damaged: int) -> list[Series]:
    """`damaged` counts the files that could not be read, and so may belong to any of the series."""
    groups = defaultdict(list)
    for key, frame in keyed:
        groups[key].append(frame)
    found, is_dated = [], len({frames[0].taken for frames in groups.values()}) > 1
    for frames in groups.values():
        stacks = _acquisitions(frames)
        for number, stack in enumerate(stacks, 1):
            part = f", acquisition {number} of {len(stacks)}" if len(stacks) > 1 else ""
            taken = f" of {stack[0].taken}" if is_dated and stack[0].taken else ""
            found.append(_series(f"Series {stack[0].series_number}{taken}{part}", stack, damaged))
    return found


def _acquisitions(frames: Sequence[Frame]) -> list[list[Frame]]:
    """One series may pass through the chest twice, in different breaths, and the two must not be interleaved."""
    stacks: list[list[list[Frame]]] = []
    for run in _passes(frames):
        stack = next((stack for stack in stacks if not any(_overlap(run, other) for other in stack)), None)
        if stack is None:
            stacks.append([run])
        else:
            stack.append(run)
    return [[frame for run in stack for frame in run] for stack in stacks]


def _passes(frames: Sequence[Frame]) -> list[list[Frame]]:
    """Runs of slices that were taken one after another, in one direction."""
    runs: list[list[Frame]] = []
    for frame in sorted(frames, key=lambda frame: (frame.acquisition, frame.instance, frame.number, frame.z_mm)):
        run = runs[-1] if runs else []
        if run and run[0].acquisition == frame.acquisition and not _turns_back(run, frame):
            run.append(frame)
        else:
            runs.append([frame])
    # Files that were numbered at random fall into many short runs, which say nothing.
    is_numbered = len(runs) <= 4 * len({frame.acquisition for frame in frames})
    return runs if is_numbered else [list(frames)]


def _turns_back(run: Sequence[Frame], frame: Frame) -> bool:
    return (run[-1].z_mm - run[0].z_mm) * (frame.z_mm - run[-1].z_mm) < 0


def _overlap(one: Sequence[Frame], other: Sequence[Frame]) -> bool:
    def inside(run: Sequence[Frame], around: Sequence[Frame]) -> int:
        low, high = sorted([around[0].z_mm, around[-1].z_mm])
        return len({frame.z_mm for frame in run if low <= frame.z_mm <= high})

    return min(inside(one, other), inside(other, one)) > SEAM


def _series(name: str, frames: Sequence[Frame], damaged: int) -> Series:
    """Best for lung are true slices that cover the chest, the latest, thin ones, a sharp kernel, and many."""
    first = frames[0]
    kernel, thickness = first.kernel, first.thickness_mm
    facts = [count(len(frames), "slice"), f"{thickness:g} mm thick" if thickness else "", kernel and f"kernel {kernel}"]
    if first.is_projection:
        facts.append("a projection")
    covered = min(np.ptp([frame.z_mm for frame in frames]), 200) // 50
    day = first.taken.toordinal() if first.taken else 0
    merit = (not first.is_projection, covered, day, -max(thickness or 5, 1.25), bool(SHARP_KERNEL.search(kernel)))
    label = f"{name}: {', '.join(filter(None, facts))}"
    return Series(label, (2, *merit, len(frames)), partial(_volume, frames, damaged), first.patient)


def _volume(frames: Sequence[Frame], damaged: int, given: Geometry) -> Volume:
    first = frames[0]
    if given != AS_STATED:
        raise InputError("This scan has a scale and sides of its own, so they cannot be given.")
    if first.is_projection:
        raise InputError(
            "This is a projection (MIP) of many slices, in which vessels look like nodules and sizes are wrong. "
            "Open the axial series that it was made from."
        )
    ordered = _from_head_to_feet(frames)
    hu, readable = _decoded(ordered)
    kept = [ordered[number] for number in readable]
    z_mm = np.array([frame.z_mm for frame in kept])
    cautions = _gaps(z_mm, repeated=len(frames) - len(ordered), damaged=damaged + len(ordered) - len(kept))
    if not first.intercept and has_air_at_zero(hu):
        hu = (hu - RAW_AIR).clip(AIR)
        cautions.append(WAS_RAW)
    if not first.orientation:
        cautions.append(SIDES_UNKNOWN)
    across, down = np.reshape(first.orientation or AXIAL, (2, 3))
    turn, firsts = Turn.of(across, down), np.array([frame.position or (0, 0, 0) for frame in kept])
    return Volume(
        turn.applied(hu),
        np.array(first.pixel_mm[:: -1 if turn.swap else 1]),
        z_mm,
        first.thickness_mm,
        turn,
        tuple(cautions),
        pose=pose_of(turn, hu.shape[1:], across * first.pixel_mm[1], down * first.pixel_mm[0], firsts, z_mm),
        patient=first.patient,
        taken=first.taken,
        frames=tuple(kept),
    )


def _from_head_to_feet(frames: Sequence[Frame]) -> list[Frame]:
    """Of slices at one position the first taken is kept, whatever the order of the files."""
    latest_first = sorted(frames, key=lambda frame: (frame.instance, frame.number), reverse=True)
    by_z = {frame.z_mm: frame for frame in latest_first}
    if len(by_z) == 1 and len({(frame.instance, frame.number, frame.file.PixelData) for frame in frames}) > 1:
        reason = "all give the same position" if frames[0].position else "do not give their positions"
        raise InputError(f"The slices {reason}, so they cannot be put in order. Export them again, or open one alone.")
    check_size("The series", len(by_z), frames[0].file.Rows, frames[0].file.Columns)
    return [by_z[z_mm] for z_mm in sorted(by_z, reverse=True)]


def _decoded(frames: Sequence[Frame]) -> tuple[Array, list[int]]:
    compressed = next((frame.syntax for frame in frames if frame.syntax.is_compressed), None)
    refusal = f"The pixels ({(compressed or frames[0].syntax).name}) are damaged or cannot be decoded."
    if compressed == JPEGExtended12Bit:
        refusal = "The pixels are 12-bit JPEG (JPEG Extended, Process 2 and 4), which cannot be decoded here."
    refusal += " Export the scan again, uncompressed."
    hu, readable = run_isolated(_stacked, frames, otherwise=refusal) if compressed else _stacked(frames)
    if len(readable) <= len(frames) / 2:
        raise InputError(refusal)
    return hu, readable


def _stacked(frames: Sequence[Frame]) -> tuple[Array, list[int]]:
    """The slices that can be decoded, and their numbers."""
    hu = np.empty((len(frames), frames[0].file.Rows, frames[0].file.Columns), np.int16)
    readable: list[int] = []
    for number, frame in enumerate(frames):
        with suppress(Exception):  # pydicom names each way in which the pixels and their description can differ
            hu[len(readable)] = frame.hu()
            readable.append(number)
    return hu[: len(readable)], readable


def _gaps(z_mm: Array, repeated: int, damaged: int) -> list[str]:
    cautions = []
    if damaged:
        cautions.append(f"Left out: {count(damaged, 'damaged file')}. A nodule could lie in what is missing.")
    if repeated:
        cautions.append(f"Left out: {count(repeated, 'slice')} at the same position as another.")
    steps = -np.diff(z_mm)
    if len(steps) > 1:
        usual = np.quantile(steps, 0.5, method="lower")
        if np.mean(np.abs(steps - usual) > 0.15 * usual) > 0.3 and len(steps) > 2 * SEAM:
            cautions.append("The slices are unevenly spaced. Two acquisitions may be mixed, which hides nodules.")
        if steps.max() > 1.5 * usual:
            cautions.append(f"Slices are missing: there is a gap of {steps.max():.3g} mm, in which a nodule could lie.")
    return cautions
