"""A NIfTI file as a Volume. A column is the first index of its array, and a row the second."""

import nibabel
import numpy as np

from cancerdash.errors import InputError
from cancerdash.scan.formats.grid import check_shape, grid_volume, is_identity
from cancerdash.scan.volume import Geometry, Volume

MM = {1: 1000, 3: 0.001}  # metres and microns, by the lowest three bits of xyzt_units
TO_DICOM_AXES = np.array([[-1], [-1], [1]])  # NIfTI's x and y point to the patient's right and front


def is_nifti(data: bytes) -> bool:
    return data[344:348] == b"n+1\0" or data[4:8] == b"n+2\0"


def nifti_volume(name: str, data: bytes, given: Geometry) -> Volume:
    try:
        image = (nibabel.Nifti2Image if data[4:7] == b"n+2" else nibabel.Nifti1Image).from_bytes(data)
        check_shape(name, image.shape)
        voxels = np.asanyarray(image.dataobj)
        forms = [form for form, code in (image.get_sform(coded=True), image.get_qform(coded=True)) if code]
    except (OSError, ValueError, TypeError, nibabel.spatialimages.HeaderDataError, nibabel.wrapstruct.WrapStructError):
        raise InputError(f"“{name}” is cut off or damaged. Export it again.") from None
    affine = image.affine[:3] * TO_DICOM_AXES * MM.get(int(image.header["xyzt_units"]) & 7, 1)
    # A file may state its geometry twice, and other programs differ in which of the two they believe.
    steps = [form[:3, :3] for form in forms or [image.affine]]
    lengths = [np.linalg.norm(step, axis=0) for step in steps]
    is_blank = is_identity(affine) if forms else np.allclose(lengths[0], 1)
    same_lengths = np.allclose(lengths[0], lengths[-1], rtol=0.02)
    same_directions = np.all((steps[0] * steps[-1]).sum(axis=0) > 0.85 * lengths[0] * lengths[-1])
    oriented = bool(forms and same_directions and not is_blank)
    return grid_volume(name, voxels, affine, given, scaled=same_lengths and not is_blank, oriented=oriented)
