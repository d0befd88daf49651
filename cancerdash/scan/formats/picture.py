"""A picture of a slice as a Volume. Its scale and its Hounsfield units are estimated from the chest it shows."""

import io

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import convex_hull_image

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.formats.anatomy import Chest, extent
from cancerdash.scan.lungs import lungs_in
from cancerdash.scan.volume import Geometry, Volume, check_scale, check_size, hounsfield

LUNG_WINDOW = (-1350, 150)  # the usual one: level -600, width 1,500
LUNG_HU, TISSUE_HU = -840, 30


def is_picture(data: bytes) -> bool:
    return data.startswith((b"\x89PNG", b"\xff\xd8\xff"))


def picture_volume(name: str, data: bytes, given: Geometry) -> Volume:
    grey, pixel_mm = _grey(name, data), given.pixel_mm
    if pixel_mm is not None:
        check_scale(f"“{name}”", np.array([pixel_mm]))
    chest = Chest.of(grey > threshold_otsu(grey))
    lung, tissue = chest.values(grey, chest.lungs), chest.values(grey, chest.body & ~chest.lungs)
    if _shows_a_chest(chest, lung, tissue):
        if np.median(lung) <= np.quantile(grey, 0.001) + 1 / 255:
            raise InputError(
                f"The lungs in “{name}” are plain black. Save the slice in a lung window, or open the DICOM."
            )
        window = _window(float(np.median(lung)), float(np.quantile(tissue, 0.65)))
    elif pixel_mm and lungs_in(grey, np.full(2, pixel_mm)).is_close_up:
        window = LUNG_WINDOW
    else:
        raise InputError(
            f"“{name}” does not look like an axial slice of a chest CT: it shows no lungs inside a chest wall. "
            "Open the whole slice, or better its DICOM file."
        )
    scale = "was given by hand" if pixel_mm else "is estimated from the chest's width"
    pixel_mm = pixel_mm or chest.pixel_mm
    caution = (
        "A picture has no scale and no Hounsfield units, so the result is less sure than from DICOM. "
        f"The scale, {pixel_mm:.2f} mm a pixel, {scale}; every size and the suspicion depend on it."
    )
    hu = hounsfield(np.minimum(window[0] + grey * (window[1] - window[0]), LUNG_WINDOW[1]))
    return Volume(hu[None], np.full(2, pixel_mm), np.zeros(1), cautions=(caution,), is_picture=True)


def _grey(name: str, data: bytes) -> Array:
    """Between 0 and 1."""
    try:
        opened = Image.open(io.BytesIO(data))
        check_size(f"“{name}”", 1, opened.height, opened.width)
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # 16 bits, of which any number may be in use
            values = np.asarray(image, np.float32)
            return values / max(values.max(), 1)
        colours = np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"“{name}” is cut off, damaged or far too large. Save it again.") from None
    if (np.ptp(colours, axis=2) > 24).mean() > 0.1:  # a few coloured marks are no reason to refuse
        raise InputError(f"“{name}” is in colour, like a photograph, and is not a CT slice. Open the scan's own file.")
    return colours.mean(axis=2, dtype=np.float32) / 255


def _shows_a_chest(chest: Chest, lung: Array, tissue: Array) -> bool:
    """A rounded, even-sided body, with tissue down its middle and lung beside that, each of a fairly even grey."""
    if min(len(lung), len(tissue)) < 30:
        return False
    box = ndimage.find_objects(chest.body.astype(int))[0]
    body, lungs = chest.body[box], chest.lungs[box]
    middle = np.abs(np.linspace(-1, 1, body.shape[1])) < 0.12
    contrast = np.median(tissue) - np.median(lung)
    lung_spread, tissue_spread = (np.subtract(*np.quantile(part, [0.75, 0.25])) for part in (lung, tissue))
    return bool(
        0.03 < lungs.sum() / body.sum() < 0.8
        and body.sum() > 0.85 * convex_hull_image(body).sum()
        and (body & body[:, ::-1]).sum() > 0.85 * body.sum()
        and lungs[:, middle].sum() < 0.4 * body[:, middle].sum()
        and extent(lungs, 0) > max(0.3 * body.shape[1], 0.9 * extent(lungs, 1))
        and lung_spread < 0.3 * contrast
        and tissue_spread < 0.5 * contrast
    )


def _window(lung: float, tissue: float) -> tuple[float, float]:
    """The Hounsfield units of black and of white: the usual window if the greys fit it, else from the greys."""
    low, high = LUNG_WINDOW
    if -930 < low + lung * (high - low) < -700 and -60 < low + tissue * (high - low) < 100:
        return low, high
    width = (TISSUE_HU - LUNG_HU) / (tissue - lung)
    return LUNG_HU - lung * width, LUNG_HU + (1 - lung) * width
