"""Lesions to insert into normal lung. Each is the widest slice of a real nodule, closed above and below."""

from collections.abc import Mapping

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from cancerdash.arrays import Array
from cancerdash.scan.lungs import AERATED

TISSUE_HU, LUNG_HU = 40, -850
RIM_MM = 1.3  # how far beyond its outline a nodule's own blurred edge is taken


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def rotations(count: int, tilt: Tensor | float, turn: Tensor | float = np.pi) -> Tensor:
    """(count, 3, 3) on (depth, down, across): a turn in the axial plane and a tilt out of it, each up to an angle."""
    tilts, turns = torch.zeros(2, count, 3, 3)
    tilts[:, 0, 1:] = uniform(-1, 1, count, 2) * torch.as_tensor(tilt).view(-1, 1)
    turns[:, 1, 2] = uniform(-1, 1, count) * turn
    return torch.matrix_exp(tilts - tilts.mT) @ torch.matrix_exp(turns - turns.mT)


def smooth_noise(count: int, side: int, knots: int) -> Tensor:
    """(count, side, side, side), with about `knots` independent values along each side."""
    along = functional.interpolate(torch.eye(knots)[None], side, mode="linear", align_corners=True)[0]
    return along.T @ (along.T @ torch.randn(count, knots, knots**2)).view(count, side, knots, knots) @ along


def _opacity(hu: Array, mask: Array, pixel_mm: float) -> Array:
    """The nodule without the lung behind it: 0 is clear, 1 is soft tissue, and calcium is more."""
    outside_mm = ndimage.distance_transform_edt(~mask) * pixel_mm
    around = hu[(outside_mm > RIM_MM) & (outside_mm < 6) & (hu < AERATED)]
    lung = np.median(around) if len(around) > 10 else LUNG_HU
    opacity = np.maximum(hu - lung, 0) / (TISSUE_HU - lung) * np.clip(1.4 - outside_mm / RIM_MM, 0, 1)
    return ndimage.gaussian_filter(opacity, 0.35 / pixel_mm)  # as resampling blurs a scan


class Lesions:
    """The nodules of `rows`, as a stock of shapes and textures."""

    def __init__(self, data: Mapping[str, Array], rows: Array) -> None:
        hu, masks, pixel_mm, diameter_mm = (data[name][rows] for name in ("hu", "mask", "pixel_mm", "diameter_mm"))
        opacity = np.stack(list(map(_opacity, hu, masks, pixel_mm)))
        self.sections = torch.tensor(np.stack([opacity, masks], 1), dtype=torch.float32)
        self.diameter_mm = torch.tensor(diameter_mm, dtype=torch.float32)
        self.radius = self.diameter_mm / torch.tensor(pixel_mm * (hu.shape[-1] - 1)).float()  # of the patch's half
        self.density = (self.sections.prod(1).sum((1, 2)) / self.sections[:, 1].sum((1, 2))).clamp(min=0.05)
        # Nodules that several readers agreed on matter most, and large ones are few.
        self.frequency = torch.tensor(data["readers"][rows] ** 2 * diameter_mm**0.8)

    def nodules(self, count: int) -> Tensor:
        return torch.multinomial(self.frequency, count, replacement=True)

    def masses(self, count: int) -> Tensor:
        is_fit = (self.diameter_mm > 10) & (self.density > 0.65) & (self.density < 1.1)
        return torch.multinomial(is_fit.float(), count, replacement=True)

    def render(self, rows: Tensor, offsets: Tensor, is_tube: Tensor) -> tuple[Tensor, Tensor]:
        """The opacity and the mask (lesions, depth, rows, cols) at `offsets` (that, 3), in radii from each middle.

        A tube has the same section all along. As a decoy, it teaches that shape makes a nodule, and not the seam.
        """
        count, side = offsets.shape[:2]
        stretch = (0.14 * torch.randn(count, 3)).exp()
        stretch[:, 0] *= torch.where(uniform(0, 1, count) < 0.2, uniform(1, 1.7, count), 1)  # flat, as on a fissure
        stretch = stretch / stretch.prod(1, keepdim=True) ** (1 / 3)
        tilt = torch.where(is_tube | (uniform(0, 1, count) < 0.5), 1.6, 0.3)
        own = (offsets.flatten(1, 3) @ (rotations(count, tilt) * stretch[:, None])).view(offsets.shape)
        lobes, fringe = (smooth_noise(count, side, side // n) * uniform(0, 1, count, 1, 1, 1) for n in (5, 2))
        lumps = 0.45 * lobes + 0.2 * fringe
        own = own * lumps.exp()[..., None]
        height, across = torch.where(is_tube.view(-1, 1, 1, 1), 0, own[..., 0]), own[..., 1:]
        width = (1 - height.square()).clamp(min=0.02).sqrt()
        at = across * (self.radius[rows].view(-1, 1, 1, 1) / width)[..., None]
        section = functional.grid_sample(self.sections[rows], at.flatten(1, 2), align_corners=True)
        opacity, mask = section.view(count, 2, side, side, side).unbind(1)
        within = (height.abs() < 1).float()
        return opacity * within, mask * within


def inserted(hu: Tensor, opacity: Tensor, tissue_hu: Tensor | float = TISSUE_HU) -> Tensor:
    """Tissue takes the place of air, so vessels still show through ground glass, and the wall stays as it is."""
    air = (tissue_hu - hu).clamp(min=0)
    return hu + opacity.clamp(max=1) * air + (opacity - 1).clamp(min=0) * air
