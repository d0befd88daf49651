"""Running the networks on arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from scipy import ndimage
from threadpoolctl import ThreadpoolController

from cancerdash.arrays import Array
from cancerdash.scan.networks.detector import Detector
from cancerdash.scan.networks.planar import Finder

MOST_THREADS = 8
# Emphysema and sharp kernels leave darker lung beside a real nodule than any inserted one had in training.
DARKEST_HU = -860
# A cube's planes of symmetry: which way runs down each, and then across it. Across is always in the axial plane.
PLANES = np.array([
    [(0, 1, 0), (1, 0, 0), (1, 0, 0), (1, 0, 0), (1, 0, 0), (1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1)],
    [(0, 0, 1), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, -1), (0, 0, 1), (0, 0, 1), (0, 1, 0), (0, 1, 0)],
])  # fmt: skip
Job = TypeVar("Job")
Result = TypeVar("Result")


class Detection(NamedTuple):
    heat: Array  # the log odds that a lesion is centred in each cell of two voxels a side
    inside: Array  # the chance that each voxel is inside a lesion


def half_precision() -> torch.autocast:
    """Less exact and nearly twice as fast, on a processor that has instructions for it."""
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # an older PyTorch cannot say
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(capabilities.get("avx512_bf16")))


def parallel_map(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """A job to a core. The networks are too small to gain as much from sharing one job among the cores."""
    openmp = ThreadpoolController().select(user_api="openmp")

    def alone() -> None:
        torch.get_num_threads()  # a thread's first use of torch sets its count, which would undo the limit
        openmp.limit(limits=1)  # unlike torch's own setting, this holds for the one thread

    with ThreadPoolExecutor(min(torch.get_num_threads(), MOST_THREADS), initializer=alone) as threads:
        yield from threads.map(work, jobs)


@torch.inference_mode()
def segmented(finder: Finder, images: Array) -> Array:
    """The chance that each pixel of `images` (images, rows, cols) is inside a lesion."""
    return finder(torch.from_numpy(images)).sigmoid().numpy()


@torch.inference_mode()
def judged_in_sections(finder: Finder, hu: Array) -> float:
    """The log odds of a nodule at the middle of a cube: the mean over nine planes, since a vessel is long in some."""
    steps = np.arange(len(hu)) - (len(hu) - 1) / 2
    down, across = (np.transpose(each / np.linalg.norm(each, axis=1, keepdims=True)) for each in PLANES)
    voxels = down[..., None, None] * steps[:, None] + across[..., None, None] * steps - steps[0]
    logits = finder(torch.from_numpy(ndimage.map_coordinates(hu, voxels, order=1)))
    middle = slice(len(hu) // 2 - 2, len(hu) // 2 + 2)
    return float(logits[:, middle, middle].amax((1, 2)).mean())


@torch.inference_mode()
def detected(detectors: Sequence[Detector], hu: Array, *, is_coarse: bool = False, mirror: bool = True) -> Detection:
    """What the detectors make of one box of a grid: the mean over them, and over the box and its mirror image."""
    views = torch.from_numpy(np.stack([hu, hu[..., ::-1]] if mirror else [hu])).clamp(min=DARKEST_HU)
    with half_precision():
        outputs = [detector(views, torch.full((len(views),), float(is_coarse))) for detector in detectors]
    heat, inside = map(torch.stack, zip(*outputs, strict=True))
    maps = heat.mean(0), inside.sigmoid().mean(0)
    return Detection(*(((each[0] + each[1].flip(-1)) / 2 if mirror else each[0]).numpy() for each in maps))
