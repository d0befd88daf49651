"""One image file as 8-bit pixels, the way a viewer would show it."""

import io
import warnings
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps

from cancerdash.arrays import Array
from cancerdash.data.images.files import File, is_dicom
from cancerdash.data.isolation import run_isolated
from cancerdash.errors import InputError

MOST_PIXELS = 50_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
# From air to bone, for every CT alike: the window saved in a file was chosen by someone who had seen the disease.
CT_WINDOW = (-1000, 400)
DAMAGED = "it is damaged, or in a format or compression that cannot be read"
TOO_LARGE = f"it has more than the limit of {MOST_PIXELS / 1e6:g} million pixels"

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # the limit here is lower


@dataclass(frozen=True)
class Facts:
    """What is known of an image besides its pixels."""

    width: int
    height: int
    format: str  # with its mode, as in "PNG RGBA"
    patient: str = ""
    study: str = ""


def decode(file: File, side: int) -> tuple[Image.Image, Facts]:
    """The image in mode L or RGB, perhaps already shrunk toward `side`. An `InputError` says why there is none."""
    try:
        with file.open() as stream:
            dicom = is_dicom(stream) or file.suffix in (".dcm", ".dicom")
            stream.seek(0)
            return _dicom(stream) if dicom else _picture(stream, side)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(TOO_LARGE) from None
    except Exception:  # decoders meet a damaged file with errors of every type
        raise InputError(DAMAGED) from None


def _picture(stream: IO[bytes], side: int) -> tuple[Image.Image, Facts]:
    opened = Image.open(stream, formats=FORMATS)
    facts = Facts(*opened.size, f"{opened.format} {opened.mode}")
    if facts.width * facts.height > MOST_PIXELS:
        raise InputError(TOO_LARGE)
    opened.draft(None, (side, side))  # a large JPEG decodes several times faster at a fraction of its size
    image = ImageOps.exif_transpose(opened)
    if image.mode.startswith(("I", "F")):
        return _eight_bits(np.asarray(image)), facts
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB"), facts


def _eight_bits(pixels: Array) -> Image.Image:
    """Deep pixels, scaled by the range that they were stored in, so that a dark image stays dark."""
    pixels = np.nan_to_num(pixels, posinf=0, neginf=0)
    low, high = pixels.min(), pixels.max()
    ranges = (1, 255) if pixels.dtype.kind == "f" else (255, 4095, 65535)
    top = next((top for top in ranges if low >= 0 and high <= top), None)
    return _windowed(pixels, 0, top) if top else _windowed(pixels, low, high)


def _windowed(pixels: Array, low: float, high: float) -> Image.Image:
    scaled = (pixels.astype(np.float32) - float(low)) * (255 / (float(high) - float(low) or 1))
    return Image.fromarray(scaled.clip(0, 255).round().astype(np.uint8))


def _dicom(stream: IO[bytes]) -> tuple[Image.Image, Facts]:
    import pydicom

    data = pydicom.dcmread(io.BytesIO(stream.read()), force=True)
    if "PixelData" not in data:
        raise InputError("it holds no DICOM image")
    if data.Rows * data.Columns > MOST_PIXELS:
        raise InputError(TOO_LARGE)
    if int(data.get("NumberOfFrames") or 1) > 1:
        raise InputError("it holds several frames, and each image needs a file of its own")
    if "TransferSyntaxUID" not in data.file_meta:  # a file without a preamble
        data.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    data.setdefault("PhotometricInterpretation", "MONOCHROME2")
    data.setdefault("SamplesPerPixel", 1)
    who = (str(data.get(tag) or "").strip() for tag in ("PatientID", "StudyInstanceUID"))
    is_compressed = data.file_meta.TransferSyntaxUID.is_compressed
    image = run_isolated(_shown, data, otherwise=DAMAGED) if is_compressed else _shown(data)
    return image, Facts(data.Columns, data.Rows, f"DICOM {data.get('Modality', '')}", *who)


def _shown(data: Any) -> Image.Image:
    from pydicom.pixels import apply_color_lut, apply_modality_lut

    pixels, meaning = data.pixel_array, data.PhotometricInterpretation
    if meaning == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, data)[..., :3]
    if pixels.ndim == 3:
        return _eight_bits(pixels)
    if data.get("Modality") == "CT" and "RescaleIntercept" in data:
        image = _windowed(apply_modality_lut(pixels, data), *CT_WINDOW)
    else:
        image = _eight_bits(pixels) if pixels.dtype == np.uint8 else _windowed(pixels, pixels.min(), pixels.max())
    return ImageOps.invert(image) if meaning == "MONOCHROME1" else image
