"""The outline and the ratings of a nodule in one axial slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from skimage.draw import polygon2mask
from torch import Tensor

from cancerdash.arrays import Array
from cancerdash.scan.measure import solid_part
from cancerdash.scan.networks.planar import PATCH_MM, PATCH_SIDE, RATINGS, RatingUNet
from cancerdash.scan.networks.weights import Ensemble
from cancerdash.scan.outline import Outline, outline_near

MIDDLE = (PATCH_SIDE - 1) / 2
CALCIUM_HU, PLAINLY_CALCIFIED = 300, 0.3  # denser than any nodule that takes up contrast, and the share that is
SOLID_CALCIUM = 0.0  # as a rating
VIEWS = [(turns, flip) for flip in (False, True) for turns in range(4)]


class Rating(NamedTuple):
    outline: Outline
    ratings: dict[str, float]  # by the names in RATINGS, and from the outline mean_mm, solid_mm and solid_share


def square(image: Array, pixel_mm: Array, centre_mm: Array, side: int = PATCH_SIDE, mm: float = PATCH_MM) -> Array:
    """`side` × `side` samples of `image`, `mm` apart. Beyond its edge the image is mirrored, as in training."""
    places = centre_mm[:, None, None] + (np.indices((side, side)) - (side - 1) / 2) * mm
    return ndimage.map_coordinates(image, places / pixel_mm[:, None, None], np.float32, order=1, mode="mirror")


def quick_rating(networks: Ensemble, image: Array, pixel_mm: Array, click_mm: Array) -> Rating:
    """Enough to tell whether a nodule is there, and where its middle is."""
    return _averaged(networks.outliners, square(image, pixel_mm, click_mm), click_mm, VIEWS[::5])


def rate_nodule(networks: Ensemble, image: Array, pixel_mm: Array, click_mm: Array) -> Rating:
    """Look once at the click, then again from the middle of what is there, so that the exact click matters little."""
    first = quick_rating(networks, image, pixel_mm, click_mm)
    centre = first.outline.centre
    centred = square(image, pixel_mm, centre)
    drawn = _averaged(networks.outliners, centred, centre, VIEWS)
    others = {"present": first.ratings["present"], "suspicious": _suspicious(networks, centred)}
    # Few large nodules are calcified, so the networks miss some in which it is plain from the density.
    if _share_of_calcium(centred, drawn.outline.points - centre) > PLAINLY_CALCIFIED:
        others["calcification"] = min(drawn.ratings["calcification"], SOLID_CALCIUM)
    return with_densities(drawn.ratings | others, image, pixel_mm, drawn.outline)


def with_densities(ratings: dict[str, float], image: Array, pixel_mm: Array, outline: Outline) -> Rating:
    """Add the size of `outline` to the ratings, and the solid part inside it."""
    patch = square(image, pixel_mm, outline.centre)
    solid = solid_part(patch, outline.points - outline.centre + MIDDLE * PATCH_MM, PATCH_MM)
    return Rating(
        outline, ratings | {"mean_mm": outline.mean_mm, "solid_mm": solid.long_mm, "solid_share": solid.share}
    )


def _share_of_calcium(hu: Array, outline_mm: Array) -> float:
    inside = polygon2mask(hu.shape, outline_mm / PATCH_MM + MIDDLE)
    return (hu[inside] > CALCIUM_HU).sum() / max(inside.sum(), 1)


@torch.inference_mode()
def _suspicious(networks: Ensemble, hu: Array) -> float:
    turned = _turned(hu, VIEWS)
    rated = torch.stack([rater(turned)[1][:, RATINGS.index("suspicious")] for rater in networks.raters])
    classified = torch.stack([classifier(turned)[:, 0] for classifier in networks.classifiers])
    return float(rated.mean() + classified.mean()) / 2


@torch.inference_mode()
def _averaged(networks: Sequence[RatingUNet], hu: Array, centre_mm: Array, views: Sequence[tuple[int, bool]]) -> Rating:
    """The mean over networks, and over turned and mirrored views."""
    turned = _turned(hu, views)
    masks, ratings = map(torch.stack, zip(*(network(turned) for network in networks), strict=True))
    chances = masks.sigmoid().mean(0)
    back = [_mirrored(chance.rot90(-turns), flip) for chance, (turns, flip) in zip(chances, views, strict=True)]
    chance = torch.stack(back).mean(0).numpy()
    outline = outline_near(chance, np.full(2, MIDDLE), PATCH_MM, centre_mm - MIDDLE * PATCH_MM)
    return Rating(outline, dict(zip(RATINGS, ratings.mean((0, 1)).tolist(), strict=True)))


def _turned(hu: Array, views: Sequence[tuple[int, bool]]) -> Tensor:
    return torch.stack([_mirrored(torch.from_numpy(hu), flip).rot90(turns) for turns, flip in views])


def _mirrored(image: Tensor, flip: bool) -> Tensor:
    return image.flip(0) if flip else image
