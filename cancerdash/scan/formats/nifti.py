"""A NIfTI file as a Volume. A column is the first index of its array, and a row the second."""

import nibabel
import numpy as np

from cancerdash.errors import InputError
from cancerdash.scan.volume import NOT_AXIAL, SIDES_UNKNOWN, Turn, Volume, check_scale, check_size, hounsfield

MM = {"meter": 1000, "micron": 0.001}
TO_DICOM_AXES = np.array([[-1], [-1], [1]])  # NIfTI's x and y point to the patient's right and front


def is_nifti(data: bytes) -> bool:
    return data[344:348] == b"n+1\0" or data[4:8] == b"n+2\0"


def nifti_volume(name: str, data: bytes) -> Volume:
    try:
        return _volume(name, (nibabel.Nifti2Image if data[4:7] == b"n+2" else nibabel.Nifti1Image).from_bytes(data))
    except (OSError, ValueError, TypeError, nibabel.spatialimages.HeaderDataError, nibabel.wrapstruct.WrapStructError):
        raise InputError(f"“{name}” is cut off or damaged. Export it again.") from None


def _volume(name: str, image: nibabel.Nifti1Image) -> Volume:
    shape = (*image.shape, 1, 1)[:3]
    if np.prod(image.shape) != np.prod(shape):
        raise InputError(f"“{name}” holds several volumes. Save the chest CT alone.")
    affine = image.affine[:3] * TO_DICOM_AXES * MM.get(image.header.get_xyzt_units()[0], 1)
    spacing = np.linalg.norm(affine[:, :3], axis=0)
    up = int(np.abs(affine[2, :3] / spacing).argmax())
    across, down = (axis for axis in range(3) if axis != up)
    for axis in (across, down):
        if shape[axis] == 1 or spacing[axis] > max(1.5, 1.5 * spacing.min()):
            plane = "sagittal" if abs(affine[0, axis]) > abs(affine[1, axis]) else "coronal"
            raise InputError(f"“{name}” " + NOT_AXIAL.format(plane=plane))
    check_size(f"“{name}”", shape[up], shape[down], shape[across])
    check_scale(f"“{name}”", spacing[[down, across]])
    stored = np.asanyarray(image.dataobj).reshape(shape).transpose(up, down, across)
    if np.nanmin(stored) > -300:
        raise InputError(f"“{name}” is not a CT in Hounsfield units: nothing in it is as dark as air or lung.")
    z_mm = (affine[2, 3] + affine[2, up] * np.arange(shape[up])).round(2)
    order = np.argsort(-z_mm)
    oriented = image.header["sform_code"] or image.header["qform_code"]
    turn = Turn.of(affine[:, across], affine[:, down]) if oriented else Turn()
    hu = turn.applied(np.stack([hounsfield(stored[number]) for number in order]))
    pixel_mm = spacing[[across, down] if turn.swap else [down, across]]
    return Volume(hu, pixel_mm, z_mm[order], float(spacing[up]), turn, () if oriented else (SIDES_UNKNOWN,))
