"""The outlines as a DICOM segmentation. Unlike every other export, it names the patient, as an archive needs."""

import copy
import io
from typing import Any

import numpy as np
from pydicom.dataset import Dataset
from pydicom.uid import generate_uid
from skimage.draw import polygon2mask

from cancerdash import __version__
from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.spot import MODEL_VERSION

# These must be present, though they may be empty, and programs that strip identifiers often delete them.
REQUIRED = ["PatientID", "PatientName", "PatientBirthDate", "PatientSex", "AccessionNumber", "StudyID", "StudyDate"]
REQUIRED += ["StudyTime", "ReferringPhysicianName", "PositionReferenceIndicator"]
MOST_SEGMENTS, SERIES_NUMBER = 255, 900


def outlined(case: Case) -> dict[int, Nodule]:
    """The nodules that a SEG would hold. One that was measured by hand alone has no outline."""
    return {number: nodule for number, nodule in case.counted.items() if nodule.found.outline}


def seg_bytes(case: Case) -> bytes:
    import highdicom

    volume, nodules = case.volume, dict(list(outlined(case).items())[:MOST_SEGMENTS])
    if not volume.frames:
        raise InputError("A DICOM SEG refers to the scan's DICOM slices, and this scan has none.")
    if not nodules:
        raise InputError("There is no outline to save.")
    labels = np.zeros(volume.hu.shape, np.uint8)
    for segment, nodule in enumerate(nodules.values(), 1):
        _paint(labels, segment, nodule, volume.pixel_mm)
    sources, labels = _on_sources(volume.frames, volume.turn.undone(labels))
    file = io.BytesIO()
    try:
        highdicom.seg.Segmentation(
            sources,
            labels,
            "BINARY",
            [_description(segment, *entry) for segment, entry in enumerate(nodules.items(), 1)],
            series_instance_uid=generate_uid(),
            series_number=SERIES_NUMBER,
            sop_instance_uid=generate_uid(),
            instance_number=1,
            manufacturer="cancerdash",
            manufacturer_model_name="cancerdash",
            software_versions=__version__,
            device_serial_number="none",
            series_description="Lung nodules (research, not a medical device)",
        ).save_as(file)
    except (AttributeError, KeyError, ValueError):  # its messages may quote the patient's details
        raise InputError("The scan's DICOM files lack what a SEG must refer to, such as their own UIDs.") from None
    return file.getvalue()


def _paint(labels: Array, segment: int, nodule: Nodule, pixel_mm: Array) -> None:
    spot = nodule.found
    if spot.mask:
        labels[spot.mask.box][spot.mask.voxels] = segment
    elif spot.outline:
        labels[spot.place.slice][polygon2mask(labels.shape[1:], spot.outline.points / pixel_mm)] = segment


def _on_sources(frames: tuple[Any, ...], labels: Array) -> tuple[list[Dataset], Array]:
    """The files that the SEG refers to, and the labels in the order of their frames."""
    filled = np.flatnonzero(labels.any(axis=(1, 2)))
    frames, labels = frames[filled[0] : filled[-1] + 1], labels[filled[0] : filled[-1] + 1]
    first = frames[0].file
    if (held := int(first.get("NumberOfFrames") or 1)) > 1:
        stored = np.zeros((held, *labels.shape[1:]), np.uint8)
        stored[[frame.number for frame in frames]] = labels
        frames, labels = frames[:1], stored
    sources, frame_of_reference = [copy.deepcopy(frame.file) for frame in frames], generate_uid()
    for source in sources:
        source.setdefault("FrameOfReferenceUID", frame_of_reference)
        for keyword in REQUIRED:
            source.setdefault(keyword, "")
    return sources, labels


def _description(segment: int, number: int, nodule: Nodule) -> Any:
    import highdicom
    from pydicom.sr.codedict import codes

    is_accepted, is_mass = nodule.state == "accepted", nodule.spot.is_mass
    return highdicom.seg.SegmentDescription(
        segment,
        f"{'Mass' if is_mass else 'Nodule'} {number}" + ("" if is_accepted else " (unconfirmed)"),
        codes.SCT.MorphologicallyAbnormalStructure,
        codes.SCT.Mass if is_mass else codes.SCT.Nodule,
        "SEMIAUTOMATIC" if is_accepted else "AUTOMATIC",
        highdicom.AlgorithmIdentificationSequence("cancerdash", codes.DCM.ArtificialIntelligence, MODEL_VERSION),
        anatomic_regions=[codes.SCT.Lung],
    )
