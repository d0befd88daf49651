"""What both searches share: a slice as a finder sees it, what it marks there, and a spot worth a look."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage

from cancerdash.arrays import Array
from cancerdash.data.ct.lungs import AIR
from cancerdash.data.ct.volume import Place, Volume
from cancerdash.scan.network import Finder

BATCH = 4


class Candidate(NamedTuple):
    merit: float  # a diameter in mm, scaled down by doubt
    place: Place


def sampled(image: Array, volume: Volume, origin_mm: Array, shape: tuple[int, ...], mm: float) -> Array:
    scale, offset = mm / volume.pixel_mm, origin_mm / volume.pixel_mm
    return ndimage.affine_transform(image, scale, offset, shape, np.float32, order=1, cval=AIR)


@torch.inference_mode()
def chances_from(finder: Finder, images: Array) -> Array:
    return torch.cat([finder(batch).sigmoid() for batch in torch.from_numpy(images).split(BATCH)]).numpy()
