"""DICOM files as series of slices. No identifier is read, except the series' own, to group by."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pydicom
from pydicom.dataset import Dataset
from pydicom.pixels import pixel_array
from pydicom.uid import UID, ExplicitVRLittleEndian, ImplicitVRLittleEndian, JPEGExtended12Bit

from cancerdash.arrays import Array
from cancerdash.data.isolation import run_isolated
from cancerdash.errors import InputError
from cancerdash.scan.volume import NOT_AXIAL, SIDES_UNKNOWN, Series, Turn, Volume, check_scale, check_size, hounsfield
from cancerdash.words import count

# Real files break small rules all the time, and pydicom's warnings quote the values, which may name a patient.
pydicom.config.logger.disabled = True
warnings.filterwarnings("ignore", module="pydicom")

AXIAL = (1, 0, 0, 0, 1, 0)
MOST_TILT = np.cos(np.radians(31))  # gantries tilt up to 30 degrees
MODALITIES = {"MR": "an MRI", "MG": "a mammogram", "PT": "a PET scan", "US": "an ultrasound"}
MODALITIES |= dict.fromkeys(["CR", "DX"], "an X-ray")
SHARP_KERNEL = re.compile(r"lung|bone|chest|^[bi][a-z]?[5-8]\d|^fc[358]\d|^y?[cdl]$|^y[ab]$", re.IGNORECASE)
PROJECTIONS = {"MIP", "MINIP", "MAXIMUM", "MINIMUM", "MIN IP"}


class Frame(NamedTuple):
    """One slice: a whole file, or a frame of an enhanced one. pydicom parses a value only when asked, so all are."""

    file: Dataset
    number: int
    instance: int
    orientation: tuple[float, ...]  # empty where the file does not say
    pixel_mm: tuple[float, ...]
    thickness_mm: float | None
    z_mm: float | None
    slope: float
    intercept: float
    kernel: str
    series_number: str
    is_projection: bool

    @classmethod
    def of(cls, file: Dataset, number: int) -> "Frame":
        own = file.get("PerFrameFunctionalGroupsSequence", [])[number : number + 1]
        groups = [*own, *file.get("SharedFunctionalGroupsSequence", [])]

        def given(keyword: str, group: str) -> Array:
            """An attribute's values, which an enhanced file keeps in a functional group, for this frame or for all."""
            holders = [*(item for holder in groups for item in holder.get(group, [])), file]
            return np.ravel(next((value for each in holders if (value := each.get(keyword)) not in (None, "")), []))

        def numbers(keyword: str, group: str) -> tuple[float, ...]:
            return tuple(np.asarray_chkfinite(given(keyword, group), float).round(6).tolist())

        position = numbers("ImagePositionPatient", "PlanePositionSequence")
        words = {*np.ravel(file.get("ImageType", "")), *str(file.get("SeriesDescription", "")).upper().split()}
        return cls(
            file,
            number,
            int(file.get("InstanceNumber") or 0),
            numbers("ImageOrientationPatient", "PlaneOrientationSequence"),
            numbers("PixelSpacing", "PixelMeasuresSequence"),
            max([0, *numbers("SliceThickness", "PixelMeasuresSequence")]) or None,
            position[2] if position else None,
            (*numbers("RescaleSlope", "PixelValueTransformationSequence"), 1)[0] or 1,
            (*numbers("RescaleIntercept", "PixelValueTransformationSequence"), 0)[0],
            str((*given("ConvolutionKernel", "CTReconstructionSequence"), "")[0]),
            str(file.get("SeriesNumber") or "without a number"),
            bool(words & PROJECTIONS),
        )

    @property
    def syntax(self) -> UID:
        return self.file.file_meta.TransferSyntaxUID

    def hu(self) -> Array:
        stored = pixel_array(self.file, index=self.number)
        return hounsfield(stored * np.float32(self.slope) + np.float32(self.intercept))


def is_dicom(data: bytes) -> bool:
    """Old files have no preamble, and begin with a tag of group 2 or 8."""
    return data[128:132] == b"DICM" or data[:2] in (b"\x02\x00", b"\x08\x00")


def frames_in(name: str, data: bytes) -> Iterator[tuple[tuple[Any, ...], Frame]]:
    """The axial CT slices of a file, each with what it must share with the others of its series."""
    try:
        file = pydicom.dcmread(io.BytesIO(data), force=True)
        _check_kind(name, file)
        frames = int(file.get("NumberOfFrames") or 1)
        check_size(f"“{name}”", frames, file.Rows, file.Columns)
        _complete(name, file)
        for frame in map(partial(Frame.of, file), range(frames)):
            _check_geometry(name, frame)
            shape = (file.Rows, file.Columns, *np.round([*frame.pixel_mm, *frame.orientation], 2))
            yield (str(file.get("SeriesInstanceUID")), frame.z_mm is None, *shape), frame
    except InputError:
        raise
    except Exception:  # a damaged file can fail in any way inside the parser
        raise InputError(f"“{name}” is cut off or damaged. Export it again.") from None


def _check_kind(name: str, file: Dataset) -> None:
    modality, kinds = str(file.get("Modality", "")), file.get("ImageType") or ()
    if "PixelData" not in file:
        raise InputError(f"“{name}” holds no image: it has no pixel data. Open the CT's own slices.")
    if modality != "CT":
        known = f"{MODALITIES[modality]}, " if modality in MODALITIES else ""
        raise InputError(f"“{name}” is {known}not a CT. Only a chest CT can be assessed.")
    if "LOCALIZER" in kinds:
        raise InputError(f"“{name}” is a scout view, not an axial slice. Open the axial series.")
    if file.get("SamplesPerPixel", 1) != 1 or "SCREEN SAVE" in kinds:
        raise InputError(f"“{name}” is a screen capture, not a CT slice. Open the axial series.")


def _complete(name: str, file: Dataset) -> None:
    """Supply what files older than DICOM 3 leave unsaid."""
    implicit = file.original_encoding[0]
    file.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian)
    file.setdefault("PhotometricInterpretation", "MONOCHROME2")
    file.setdefault("SamplesPerPixel", 1)
    if not file.file_meta.TransferSyntaxUID.is_transfer_syntax:
        raise InputError(f"“{name}” is stored in a way that is no part of DICOM. Export it again, uncompressed.")


def _check_geometry(name: str, frame: Frame) -> None:
    normal = np.abs(np.cross(*np.reshape(frame.orientation or AXIAL, (2, 3))))
    if not normal[2] > MOST_TILT:
        raise InputError(f"“{name}” " + NOT_AXIAL.format(plane=("sagittal", "coronal", "oblique")[normal.argmax()]))
    if len(frame.pixel_mm) != 2:
        raise InputError(f"“{name}” gives no pixel spacing, so nothing in it can be measured. Export the original.")
    check_scale(f"“{name}”", np.array(frame.pixel_mm))


def series_of(keyed: Sequence[tuple[tuple[Any, ...], Frame]]) -> list[Series]:
    groups = defaultdict(list)
    for key, frame in keyed:
        groups[key].append(frame)
    return [_series(frames) for frames in groups.values()]


def _series(frames: Sequence[Frame]) -> Series:
    """Best for lung are true slices that cover the chest, then thin ones, then a sharp kernel, then many."""
    first = frames[0]
    kernel, thickness = first.kernel, first.thickness_mm
    facts = [count(len(frames), "slice"), f"{thickness:g} mm thick" if thickness else "", kernel and f"kernel {kernel}"]
    label = f"Series {first.series_number}: {', '.join(filter(None, facts))}"
    covered = min(np.ptp([frame.z_mm or 0 for frame in frames]), 200) // 50
    merit = (not first.is_projection, covered, -max(thickness or 5, 1.25), bool(SHARP_KERNEL.search(kernel)))
    return Series(label, (2, *merit, len(frames)), partial(_volume, frames))


def _volume(frames: Sequence[Frame]) -> Volume:
    first = frames[0]
    if len(frames) > 1 and first.z_mm is None:
        raise InputError("The slices do not give their positions, so they cannot be put in order. Open one alone.")
    # Of slices at one position the first taken is kept, whatever the order of the files.
    latest_first = sorted(frames, key=lambda frame: (frame.instance, frame.number), reverse=True)
    by_z = {round(frame.z_mm or 0, 2): frame for frame in latest_first}
    check_size("The series", len(by_z), first.file.Rows, first.file.Columns)
    z_mm = np.array(sorted(by_z, reverse=True), float)
    hu = _decoded([by_z[z] for z in z_mm])
    cautions = _unevenness(z_mm, len(frames)) + ([] if first.orientation else [SIDES_UNKNOWN])
    turn = Turn.of(*np.reshape(first.orientation or AXIAL, (2, 3)))
    pixel_mm = np.array(first.pixel_mm[:: -1 if turn.swap else 1])
    return Volume(turn.applied(hu), pixel_mm, z_mm, first.thickness_mm, turn, tuple(cautions))


def _decoded(frames: Sequence[Frame]) -> Array:
    compressed = next((frame.syntax for frame in frames if frame.syntax.is_compressed), None)
    damaged = f"A slice's pixels ({(compressed or frames[0].syntax).name}) are damaged or cannot be decoded."
    if compressed == JPEGExtended12Bit:
        damaged = "The pixels are 12-bit JPEG (JPEG Extended, Process 2 and 4), which cannot be decoded here."
    damaged += " Export the scan again, uncompressed."
    if compressed:
        return run_isolated(_stacked, frames, otherwise=damaged)
    try:
        return _stacked(frames)
    except Exception:  # pydicom names each way in which the pixels and their description can differ
        raise InputError(damaged) from None


def _stacked(frames: Sequence[Frame]) -> Array:
    hu = np.empty((len(frames), frames[0].file.Rows, frames[0].file.Columns), np.int16)
    for number, frame in enumerate(frames):
        hu[number] = frame.hu()
    return hu


def _unevenness(z_mm: Array, given: int) -> list[str]:
    cautions = []
    if repeated := given - len(z_mm):
        cautions.append(f"Left out: {count(repeated, 'slice')} at the same position as another.")
    steps = -np.diff(z_mm)
    if len(steps) > 1 and steps.max() > 1.5 * np.quantile(steps, 0.5, method="lower"):
        cautions.append(f"Slices are missing: there is a gap of {steps.max():.3g} mm, in which a nodule could lie.")
    return cautions
