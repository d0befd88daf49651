"""What the reader networks make of one spot in one slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from skimage.draw import polygon2mask
from torch import Tensor

from cancerdash.arrays import Array
from cancerdash.scan.network import RATINGS, READER_MM, READER_SIDE, Glance, Reader
from cancerdash.scan.outline import Outline, outline_near

MIDDLE = (READER_SIDE - 1) / 2
CALCIUM_HU, PLAINLY_CALCIFIED = 300, 0.3  # denser than any nodule that takes up contrast, and the share that is
SOLID_CALCIUM = 0.0  # as a rating
VIEWS = [(turns, flip) for flip in (False, True) for turns in range(4)]


class Readers(NamedTuple):
    outliners: Sequence[Reader]  # they give the outline, and every rating but the suspicion
    raters: Sequence[Reader]
    glances: Sequence[Glance]  # they count for half of the suspicion, and the raters for the other half


class Reading(NamedTuple):
    outline: Outline
    ratings: dict[str, float]  # by the names in RATINGS


def square(image: Array, pixel_mm: Array, centre_mm: Array, side: int = READER_SIDE, mm: float = READER_MM) -> Array:
    """`side` × `side` samples of `image`, `mm` apart. Beyond its edge the image is mirrored, as in training."""
    places = centre_mm[:, None, None] + (np.indices((side, side)) - (side - 1) / 2) * mm
    return ndimage.map_coordinates(image, places / pixel_mm[:, None, None], np.float32, order=1, mode="mirror")


def first_look(readers: Readers, image: Array, pixel_mm: Array, click_mm: Array) -> Reading:
    """Enough to tell whether a nodule is there, and where its middle is."""
    return _look(readers.outliners, square(image, pixel_mm, click_mm), click_mm, VIEWS[::5])


def read_spot(readers: Readers, image: Array, pixel_mm: Array, click_mm: Array) -> Reading:
    """Look once at the click, then again from the middle of what is there, so that the exact click matters little."""
    first = first_look(readers, image, pixel_mm, click_mm)
    centre = first.outline.centre
    centred = square(image, pixel_mm, centre)
    drawn = _look(readers.outliners, centred, centre, VIEWS)
    others = {"present": first.ratings["present"], "suspicious": _suspicious(readers, centred)}
    # Few large nodules are calcified, so the networks miss some in which it is plain from the density.
    if _share_of_calcium(centred, drawn.outline.points - centre) > PLAINLY_CALCIFIED:
        others["calcification"] = min(drawn.ratings["calcification"], SOLID_CALCIUM)
    return Reading(drawn.outline, drawn.ratings | others)


def _share_of_calcium(hu: Array, outline_mm: Array) -> float:
    inside = polygon2mask(hu.shape, outline_mm / READER_MM + MIDDLE)
    return (hu[inside] > CALCIUM_HU).sum() / max(inside.sum(), 1)


@torch.inference_mode()
def _suspicious(readers: Readers, hu: Array) -> float:
    shown = _shown(hu, VIEWS)
    rated = torch.stack([rater(shown)[1][:, RATINGS.index("suspicious")] for rater in readers.raters])
    glanced = torch.stack([glance(shown)[:, 0] for glance in readers.glances])
    return float(rated.mean() + glanced.mean()) / 2


@torch.inference_mode()
def _look(readers: Sequence[Reader], hu: Array, centre_mm: Array, views: Sequence[tuple[int, bool]]) -> Reading:
    """The mean over readers, and over turned and mirrored views."""
    shown = _shown(hu, views)
    masks, ratings = map(torch.stack, zip(*(reader(shown) for reader in readers), strict=True))
    chances = masks.sigmoid().mean(0)
    back = [_mirrored(chance.rot90(-turns), flip) for chance, (turns, flip) in zip(chances, views, strict=True)]
    chance = torch.stack(back).mean(0).numpy()
    outline = outline_near(chance, np.full(2, MIDDLE), READER_MM, centre_mm - MIDDLE * READER_MM)
    return Reading(outline, dict(zip(RATINGS, ratings.mean((0, 1)).tolist(), strict=True)))


def _shown(hu: Array, views: Sequence[tuple[int, bool]]) -> Tensor:
    return torch.stack([_mirrored(torch.from_numpy(hu), flip).rot90(turns) for turns, flip in views])


def _mirrored(image: Tensor, flip: bool) -> Tensor:
    return image.flip(0) if flip else image
