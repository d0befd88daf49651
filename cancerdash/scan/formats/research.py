"""MetaImage, NRRD and TIFF. They are read from memory, since ITK's readers would need the scan saved to disk."""

import io
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import ArrayLike

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.formats.grid import check_shape, grid_volume, is_identity
from cancerdash.scan.volume import Geometry, Volume

HEADER_BYTES = 1 << 14
DATA_FILE = re.compile(rb"^(?:ElementDataFile *=|data ?file:) *(.+?) *\r?\n", re.MULTILINE)
META_TYPES = {"CHAR": "i1", "UCHAR": "u1", "SHORT": "i2", "USHORT": "u2", "INT": "i4", "UINT": "u4", "LONG": "i4"}
META_TYPES |= {"ULONG": "u4", "LONG_LONG": "i8", "FLOAT": "f4", "DOUBLE": "f8"}
NRRD_SIGNS = {"lps": (1, 1, 1), "ras": (-1, -1, 1), "las": (1, -1, 1)}  # to patient coordinates
TIFF_UNITS_MM = {"mm": 1, "cm": 10, "um": 0.001, "micron": 0.001}


def is_metaimage(data: bytes) -> bool:
    return bool(re.search(rb"^NDims *=", data[:HEADER_BYTES], re.MULTILINE))


def is_nrrd(data: bytes) -> bool:
    return data.startswith(b"NRRD000")


def is_tiff(data: bytes) -> bool:
    return data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def data_file_of(header: bytes) -> str:
    """The name of the file beside a MetaImage or NRRD header that holds its voxels, if it does not hold them itself."""
    named = DATA_FILE.search(header[:HEADER_BYTES] + b"\n") if is_metaimage(header) or is_nrrd(header) else None
    name = PurePosixPath(named[1].decode(errors="replace").replace("\\", "/")).name if named else ""
    return "" if name.upper() == "LOCAL" else name


@contextmanager
def _telling_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:  # a damaged file can fail in any way inside a parser
        raise InputError(f"“{name}” is cut off, damaged or of a kind that cannot be read. Export it again.") from None


def _beside(name: str, data: bytes, files: Mapping[str, bytes]) -> bytes:
    wanted = data_file_of(data)
    if wanted.removesuffix(".gz") not in files:  # a gzip file has been unpacked
        raise InputError(f"“{name}” is only a header. Open it together with “{wanted}”, which holds its voxels.")
    return files[wanted.removesuffix(".gz")]


def metaimage_volume(name: str, data: bytes, files: Mapping[str, bytes], given: Geometry) -> Volume:
    with _telling_damage(name):
        end = next(DATA_FILE.finditer(data[:HEADER_BYTES] + b"\n")).end()
        header = dict(re.findall(r"^(\w+) *= *(.*?)\s*$", data[:end].decode("latin-1"), re.MULTILINE))

        def numbers(*keys: str, default: ArrayLike = ()) -> Array:
            return np.array(next((header[key].split() for key in keys if key in header), default), float)

        shape = numbers("DimSize").astype(int)
        check_shape(name, [*shape, *[1] * (3 - len(shape)), int(header.get("ElementNumberOfChannels", 1))])
        is_big_endian = header.get("BinaryDataByteOrderMSB", header.get("ElementByteOrderMSB", "")).lower() == "true"
        kind = np.dtype((">" if is_big_endian else "<") + META_TYPES[header["ElementType"].removeprefix("MET_")])
        size = int(shape.prod()) * kind.itemsize
        packed = _beside(name, data, files) if data_file_of(data) else memoryview(data)[end:]
        if header.get("CompressedData", "").lower() == "true":
            packed = zlib.decompressobj().decompress(packed, size)
        voxels = np.frombuffer(packed[-size:], kind).reshape(shape, order="F")
        affine, axes = np.eye(3, 4), min(len(shape), 3)
        turned = numbers("TransformMatrix", "Rotation", "Orientation", default=np.eye(len(shape)))
        spacing = numbers("ElementSpacing", "ElementSize", default=[1] * axes)[:axes]
        affine[:axes, :axes] = turned.reshape(len(shape), -1).T[:axes, :axes] * spacing
        affine[:axes, 3] = numbers("Offset", "Position", "Origin", default=[0] * axes)[:axes]
    stated = not is_identity(affine)
    has_axes = bool({"TransformMatrix", "Rotation", "Orientation"} & set(header))
    return grid_volume(name, voxels, affine, given, scaled=stated, oriented=stated and has_axes)


def nrrd_volume(name: str, data: bytes, files: Mapping[str, bytes], given: Geometry) -> Volume:
    import nrrd

    with _telling_damage(name):
        header = nrrd.read_header(file := io.BytesIO(data))
        check_shape(name, header["sizes"])
        if detached := data_file_of(data):
            file = io.BytesIO(_beside(name, data, files))
            header = {key: value for key, value in header.items() if key.replace(" ", "") != "datafile"}
            header["encoding"] = "raw" if detached.endswith(".gz") else header["encoding"]
        voxels = nrrd.read_data(header, file)
        space = header.get("space", "").lower()
        signs = NRRD_SIGNS.get("".join(word[0] for word in space.split("-")) if "-" in space else space)
        affine, axes = np.eye(3, 4), voxels.ndim
        steps = np.transpose(header.get("space directions", np.diag(header.get("spacings", np.ones(axes)))))
        affine[: len(steps), :axes] = steps
        affine[: len(steps), 3] = header.get("space origin", 0)
        affine *= np.reshape(signs or (1, 1, 1), (3, 1))
    stated = not is_identity(affine)
    return grid_volume(name, voxels, affine, given, scaled=stated, oriented=stated and signs is not None)


def tiff_layout(name: str, data: bytes) -> tuple[int, int]:
    """Its number of pages, and of bits a pixel."""
    import tifffile

    with _telling_damage(name), tifffile.TiffFile(io.BytesIO(data)) as file:
        return len(file.pages), file.pages.first.bitspersample


def tiff_volume(name: str, files: Sequence[bytes], given: Geometry) -> Volume:
    """One file of many pages, or one file a slice. Only ImageJ's scale is believed: others write a printer's."""
    import tifffile

    with _telling_damage(name):
        opened = [tifffile.TiffFile(io.BytesIO(data)) for data in files]
        first, notes = opened[0].pages.first, opened[0].imagej_metadata or {}
        pages = [page for file in opened for page in file.pages if page.shape == first.shape]
        check_shape(name, [first.imagewidth, first.imagelength, len(pages), first.samplesperpixel])
        voxels = np.stack([page.asarray() for page in pages]).T
        unit_mm = TIFF_UNITS_MM.get(notes.get("unit", ""), 0)
        scaled = bool(unit_mm and ("spacing" in notes or len(pages) == 1))
        spacing = unit_mm * np.array([*np.reciprocal(first.resolution, dtype=float), notes.get("spacing", 1)])
    affine = np.eye(3, 4) * [*spacing, 0] if scaled else np.eye(3, 4)
    return grid_volume(name, voxels, affine, given, scaled=scaled, oriented=False)
