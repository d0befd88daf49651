"""What both searches share: a slice as a finder sees it, what it marks there, and a spot worth a look."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from scipy import ndimage
from threadpoolctl import ThreadpoolController

from cancerdash.arrays import Array
from cancerdash.scan.lungs import AIR
from cancerdash.scan.network import Finder
from cancerdash.scan.volume import Place, Volume

BATCH = 4
MOST_THREADS = 8
Found = TypeVar("Found")


class Candidate(NamedTuple):
    merit: float  # a diameter in mm, scaled down by doubt
    place: Place


def in_each(look: Callable[[int], Found], numbers: Iterable[int]) -> list[Found]:
    """A slice to a core. The networks are too small to gain as much from sharing one slice among the cores."""
    openmp = ThreadpoolController().select(user_api="openmp")

    def alone() -> None:
        torch.get_num_threads()  # a thread's first use of torch sets its count, which would undo the limit
        openmp.limit(limits=1)  # unlike torch's own setting, this holds for the one thread

    with ThreadPoolExecutor(min(torch.get_num_threads(), MOST_THREADS), initializer=alone) as threads:
        return list(threads.map(look, numbers))


def sampled(image: Array, volume: Volume, origin_mm: Array, shape: tuple[int, ...], mm: float) -> Array:
    scale, offset = mm / volume.pixel_mm, origin_mm / volume.pixel_mm
    return ndimage.affine_transform(image, scale, offset, shape, np.float32, order=1, cval=AIR)


@torch.inference_mode()
def chances_from(finder: Finder, images: Array) -> Array:
    return torch.cat([finder(batch).sigmoid() for batch in torch.from_numpy(images).split(BATCH)]).numpy()
