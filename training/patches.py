"""Random views of nodules and of normal lung, made on the device that trains."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from cancerdash.arrays import Array

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SIDE = 71  # of a stored patch
NORMAL_PATCHES = 4000
CLEAR_MM = 5  # a click this far from the outline has no nodule at it


def tensor(values: Array) -> Tensor:
    return torch.as_tensor(np.asarray(values, np.float32), device=DEVICE)


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape, device=DEVICE).uniform_(low, high)


def sometimes(share: float, count: int) -> Tensor:
    return uniform(0, 1, count, 1, 1) < share


def blurred(images: Tensor, size: tuple[int, int] = (3, 3)) -> Tensor:
    padding = (size[0] // 2, size[1] // 2)
    return functional.avg_pool2d(images[:, None], size, 1, padding, count_include_pad=False)[:, 0]


def warped(
    images: Tensor,
    centres: Tensor,
    zoom: Tensor,
    side: int,
    turn: float = np.pi,
    stretch: float = 0.08,
    padding: str = "reflection",
) -> Tensor:
    """Turned, mirrored and stretched views of (images, channels, h, w). Centres are (x, y) between -1 and 1."""
    count = len(images)
    angle = uniform(-turn, turn, count)
    rotation = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(count, 2, 2)
    scale = zoom[:, None] * uniform(-stretch, stretch, count, 2).exp()
    scale[:, 0] *= uniform(-1, 1, count).sign()
    matrix = torch.cat([rotation * scale[:, None], centres[:, :, None]], 2)
    grid = functional.affine_grid(matrix, [count, 1, side, side], align_corners=True)
    return functional.grid_sample(images, grid, padding_mode=padding, align_corners=True)


def as_other_scanners(hu: Tensor, pictures: float) -> Tensor:
    """Other kernels, doses and windows, so that no network can tell the classes apart by their scanner."""
    count = len(hu)
    hu = hu + sometimes(0.5, count) * uniform(-0.8, 0.8, count, 1, 1) * (hu - blurred(hu))
    noise = torch.randn_like(hu)
    noise = torch.where(sometimes(0.5, count), noise, 2 * blurred(noise))
    hu = hu + sometimes(0.5, count) * uniform(0, 8, count, 1, 1) ** 2 * noise + uniform(-25, 25, count, 1, 1)
    picture = (hu.clamp(max=150) * uniform(0.9, 1.1, count, 1, 1) + uniform(-50, 50, count, 1, 1)).clamp(max=150)
    return torch.where(sometimes(pictures, count), picture, hu)


class Patches:
    """The nodules of `rows`, followed by patches of normal lung from each of `sources`, whose masks are empty."""

    def __init__(self, data: Mapping[str, Array], rows: Array, seed: int, sources: Sequence[str] = ("normal",)) -> None:
        normal = np.concatenate([_normal_patches(data[f"{s}_hu"], data[f"{s}_centres"], seed) for s in sources])
        hu = np.concatenate([data["hu"][rows], normal])
        mask = np.concatenate([data["mask"][rows], np.zeros(normal.shape, bool)])
        pixel_mm = np.concatenate(
            [data["pixel_mm"][rows], np.repeat([data[f"{s}_mm"] for s in sources], NORMAL_PATCHES)]
        )
        clear = np.ones(mask.shape, bool)
        for row in range(len(rows)):
            clear[row] = ndimage.distance_transform_edt(~mask[row]) * pixel_mm[row] > CLEAR_MM
        self.nodules = len(rows)
        self.images, self.pixel_mm = torch.stack([tensor(hu), tensor(mask)], 1), tensor(pixel_mm)
        # Clicks that miss favour what stands out from the lung around it, as vessels do.
        standing_out = (blurred(tensor(hu)) - blurred(tensor(hu), (11, 11))).clamp(0, 300)
        self.misses = (15 + standing_out * (blurred(tensor(hu), (11, 11)) < -400)) * tensor(clear)

    def pick(self, nodules: int, normal: int) -> Tensor:
        spans = [(0, self.nodules, nodules), (self.nodules, len(self.images), normal)]
        return torch.cat([torch.randint(low, high, (count,), device=DEVICE) for low, high, count in spans])

    def hits(self, rows: Tensor) -> Tensor:
        """Clicks near the middle of the nodule, and some anywhere inside it."""
        near = torch.randn(len(rows), 2, device=DEVICE) * uniform(0, 1.8, len(rows), 1) / self.pixel_mm[rows, None]
        return torch.where(sometimes(0.2, len(rows))[:, 0], drawn(self.images[rows, 1]), near / (SIDE // 2))

    def missed(self, rows: Tensor) -> Tensor:
        return drawn(self.misses[rows])

    def views(self, rows: Tensor, centres: Tensor, side: int, mm: Tensor | float) -> tuple[Tensor, Tensor]:
        zoom = (side - 1) * mm / ((SIDE - 1) * self.pixel_mm[rows])
        hu, mask = warped(self.images[rows], centres, zoom, side).unbind(1)
        return hu, mask


def drawn(weights: Tensor) -> Tensor:
    """One place in each image, in proportion to its weight."""
    flat = (weights.flatten(1) / torch.empty_like(weights.flatten(1)).exponential_()).argmax(1)
    side = weights.shape[-1]
    return torch.stack([flat % side, flat // side], 1) * 2 / (side - 1) - 1


def _normal_patches(slices: Array, centres: Array, seed: int) -> Array:
    chosen = np.random.default_rng(seed).choice(centres, NORMAL_PATCHES)
    padded = np.pad(slices, [(0, 0), (SIDE // 2,) * 2, (SIDE // 2,) * 2], mode="reflect")
    return np.stack([padded[z, row : row + SIDE, col : col + SIDE] for z, row, col in chosen])
