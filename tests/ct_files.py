"""CT files written from arrays, as scanners and other programs would write them."""

import io
from functools import cache

import nibabel
import numpy as np
from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian

from cancerdash.data.source import Source
from cancerdash.scan.formats.read import best_chest, series_in
from cancerdash.scan.phantom import phantom
from cancerdash.scan.volume import Geometry

chest = cache(phantom)
NODULE = 15, 255, 126  # the slice, row and column of the phantom's large nodule, which is in its right lung


def dataset(**tags):
    made = Dataset()
    for name, value in tags.items():
        if value is not None:
            setattr(made, name, value)
    return made


def dicom(hu, z=0.0, **tags):
    usual = {
        "SOPClassUID": CTImageStorage,
        "SOPInstanceUID": "1.2.3.4",
        "Modality": "CT",
        "PatientName": "Secret^Name",
        "StudyInstanceUID": "1.2",
        "SeriesInstanceUID": "1.2.3",
        "SeriesNumber": 1,
        "ImagePositionPatient": [0, 0, z],
        "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
        "PixelSpacing": [0.8, 0.8],
        "SliceThickness": 2.5,
        "RescaleSlope": 0.5,
        "RescaleIntercept": -1024,
    }
    file = dataset(**usual | tags)
    file.file_meta = FileMetaDataset()
    file.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    file.set_pixel_data(((hu + 1024) * 2).astype(np.uint16), "MONOCHROME2", 16)
    written = io.BytesIO()
    file.save_as(written, enforce_file_format=True)
    return written.getvalue()


def nifti(values, affine):
    return nibabel.Nifti1Image(np.ascontiguousarray(values), affine).to_bytes()


def slices(hu, first=0, step=2.5, number=1, **tags):
    """A series, from the head down."""
    return [
        dicom(pixels, first - step * n, **{"InstanceNumber": number + n, "SOPInstanceUID": f"1.5.{number + n}"} | tags)
        for n, pixels in enumerate(hu)
    ]


def saved(folder, files):
    folder.mkdir()
    for number, file in enumerate(files):
        (folder / f"Secret{number}.dcm").write_bytes(file)
    return folder


def picture(hu, window=(-1350, 150), format="PNG"):
    written = io.BytesIO()
    Image.fromarray(np.interp(hu, window, (0, 255)).round().astype(np.uint8)).save(written, format)
    return written.getvalue()


def sources(*files):
    return [Source(f"file {number}", file) for number, file in enumerate(files)]


def opened(*files, **geometry):
    return best_chest(series_in(sources(*files)), Geometry(**geometry))[1]
