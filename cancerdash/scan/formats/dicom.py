"""DICOM files as slices. Of the patient's identifiers only a digest is taken, to tell two patients apart."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
import pydicom
from pydicom.dataset import Dataset
from pydicom.pixels import pixel_array
from pydicom.uid import UID, ExplicitVRLittleEndian, ImplicitVRLittleEndian

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.volume import AIR, NOT_AXIAL, check_scale, check_size, hounsfield

# Real files break small rules all the time, and pydicom's warnings quote the values, which may name a patient.
pydicom.config.logger.disabled = True
warnings.filterwarnings("ignore", module="pydicom")

AXIAL = (1, 0, 0, 0, 1, 0)
MOST_TILT = np.cos(np.radians(31))  # gantries tilt up to 30 degrees
MODALITIES = {"MR": "an MRI", "MG": "a mammogram", "PT": "a PET scan", "US": "an ultrasound"}
MODALITIES |= dict.fromkeys(["CR", "DX"], "an X-ray")
PROJECTION = re.compile(r"(?<![A-Z])M(IN ?)?IP|M(IN ?)?IP(?![A-Z])|MAX ?IP|M(AX|IN)IMUM", re.IGNORECASE)


class DamagedFileError(InputError):
    """A file that may have been a slice of the scan."""

    def __init__(self, name: str, reason: str = "is cut off or damaged") -> None:
        super().__init__(f"“{name}” {reason}. Export it again.")


class Frame(NamedTuple):
    """One slice: a whole file, or a frame of an enhanced one. pydicom parses a value only when asked, so all are."""

    file: Dataset
    number: int
    instance: int
    acquisition: str
    orientation: tuple[float, ...]  # empty where the file does not say
    pixel_mm: tuple[float, ...]
    thickness_mm: float | None
    position: tuple[float, ...]  # of its first pixel; empty where the file does not say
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

        x_y_z = numbers("ImagePositionPatient", "PlanePositionSequence")
        words = [*np.ravel(file.get("ImageType", "")), file.get("SeriesDescription", "")]
        return cls(
            file,
            number,
            int(file.get("InstanceNumber") or 0),
            str((*given("FrameAcquisitionNumber", "FrameContentSequence"), file.get("AcquisitionNumber"))[0]),
            numbers("ImageOrientationPatient", "PlaneOrientationSequence"),
            numbers("PixelSpacing", "PixelMeasuresSequence"),
            max([0, *numbers("SliceThickness", "PixelMeasuresSequence")]) or None,
            x_y_z if len(x_y_z) == 3 else (),
            (*numbers("RescaleSlope", "PixelValueTransformationSequence"), 1)[0] or 1,
            (*numbers("RescaleIntercept", "PixelValueTransformationSequence"), 0)[0],
            str((*given("ConvolutionKernel", "CTReconstructionSequence"), "")[0]),
            str(file.get("SeriesNumber") or "without a number"),
            any(PROJECTION.search(str(word)) for word in words),
        )

    @property
    def syntax(self) -> UID:
        return self.file.file_meta.TransferSyntaxUID

    @property
    def z_mm(self) -> float:
        return round(self.position[2], 2) if self.position else 0.0

    @property
    def patient(self) -> str:
        identifier = str(self.file.get("PatientID") or self.file.get("PatientName") or "").strip()
        return identifier and sha256(identifier.encode(errors="replace")).hexdigest()

    @property
    def taken(self) -> date | None:
        for keyword in ("StudyDate", "SeriesDate", "AcquisitionDate"):
            with suppress(ValueError):
                return date.fromisoformat(str(self.file.get(keyword)))
        return None

    def hu(self) -> Array:
        stored = pixel_array(self.file, index=self.number)
        hu = hounsfield(stored * np.float32(self.slope) + np.float32(self.intercept))
        if isinstance(padding := self.file.get("PixelPaddingValue"), int):
            ends = [padding, self.file.get("PixelPaddingRangeLimit", padding)]
            low, high = np.sort(np.array(ends).astype(stored.dtype))  # scanners mix up signed and unsigned here
            hu[(low <= stored) & (stored <= high)] = AIR
        return hu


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
            yield (frame.patient, str(file.get("SeriesInstanceUID")), bool(frame.position), *shape), frame
    except InputError:
        raise
    except Exception:  # a damaged file can fail in any way inside the parser
        raise DamagedFileError(name) from None


def _check_kind(name: str, file: Dataset) -> None:
    modality, kinds = str(file.get("Modality", "")), file.get("ImageType") or ()
    if "PixelData" not in file:
        kind = UID(file.file_meta.get("MediaStorageSOPClassUID") or file.get("SOPClassUID") or "")
        if not kind or "CT Image" in kind.name:
            raise DamagedFileError(name, "is cut off before its pixel data")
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
        raise DamagedFileError(name, "gives no pixel spacing, so nothing in it can be measured")
    check_scale(f"“{name}”", np.array(frame.pixel_mm))
