"""Batches of random cubes of real chests, with lesions inserted, as many kinds of scanner would show them."""

import random
from collections import deque
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cancerdash.arrays import Array
from cancerdash.scan.grid import COARSE_MM, FINE_MM
from cancerdash.scan.networks.detector import STRIDE
from training.scans.chests import LUNG, STORED_MM
from training.scans.lesions import Lesions, inserted, rotations, smooth_noise, uniform

# The cubes of a batch: their scale, and whether they return to a false alarm.
BATCH = [("fine", False)] * 7 + [("fine", True)] * 4 + [("coarse", False)] * 4 + [("coarse", True)]
SIDES = (24, 24, 32, 32, 32, 32, 32, 40)  # voxels, varied so that the network does not lean on the cube's edge
REMEMBERED = 400  # false alarms of each scale
MASS_DIAMETERS_MM = 22, 115
IS_COARSE = torch.tensor([scale == "coarse" for scale, _ in BATCH])


class Site(NamedTuple):
    chest: int
    voxel: Tensor


class Target(NamedTuple):
    """One lesion a cube, where `is_lesion`."""

    is_lesion: Tensor  # (cubes,)
    mask: Tensor  # (cubes, side, side, side)
    near: Tensor  # bool, of that shape: the lesion and its surroundings
    core: Tensor  # weights on the heat map's cells, which add up to 1


class Batch(NamedTuple):
    sites: Sequence[Site]
    hu: Tensor  # (cubes, side, side, side)
    is_known: Tensor  # not marked by a reader
    voxels: Tensor  # (cubes, side, side, side, 3): where in its scan each voxel lies
    targets: Sequence[Target]

    def mirrored(self) -> "Batch":
        targets = [Target(is_lesion, *(part.flip(3) for part in parts)) for is_lesion, *parts in self.targets]
        return Batch(self.sites, self.hu.flip(3), self.is_known.flip(3), self.voxels.flip(3), targets)


def each(values: Tensor) -> Tensor:
    return values.view(-1, 1, 1, 1)


def sometimes(share: float) -> Tensor:
    return uniform(0, 1, len(BATCH)) < share


@cache
def lattice(side: int) -> Tensor:
    """(side, side, side, 3): each voxel's offset from the middle."""
    return torch.stack(torch.meshgrid([torch.arange(side) - (side - 1) / 2] * 3, indexing="ij"), -1)


def cells(voxels: Tensor) -> Tensor:
    return functional.avg_pool3d(voxels, STRIDE)


def blurred(cubes: Tensor, depth: Tensor | None = None, in_plane: Tensor | None = None) -> Tensor:
    """Gaussian blur, with a standard deviation in voxels for each cube."""
    apart = lattice(cubes.shape[-1])[:, 0, 0, 0]

    def kernel(sigma: Tensor) -> Tensor:
        return (
            (-((apart[:, None] - apart) / sigma.view(-1, 1, 1).clamp(min=0.1)).square() / 2).clamp(min=-30).softmax(2)
        )

    if depth is not None:
        cubes = (kernel(depth) @ cubes.flatten(2)).view(cubes.shape)
    if in_plane is not None:
        cubes = kernel(in_plane)[:, None] @ cubes @ kernel(in_plane)[:, None].mT
    return cubes


class Chests:
    """Random cubes of the scans that `training.scans.chests.for_training` prepared."""

    def __init__(self, chests: Sequence[Mapping[str, Array]]) -> None:
        self.thickness_mm = torch.tensor([float(chest["thickness_mm"]) for chest in chests])
        self.is_fully_read = [bool(chest["is_fully_read"]) for chest in chests]
        self.images = {
            scale: [torch.tensor(np.stack([c[f"{scale}_hu"], c[f"{scale}_regions"]])).float() for c in chests]
            for scale in STORED_MM
        }
        self.lung = {
            scale: [(image[1, ::3, ::3, ::3] == LUNG).nonzero() * 3 for image in images]
            for scale, images in self.images.items()
        }
        self.alarms: dict[str, deque[Site]] = {scale: deque(maxlen=REMEMBERED) for scale in STORED_MM}

    def site(self, scale: str, is_hard: bool) -> Site:
        if is_hard and self.alarms[scale]:
            chest, voxel = random.choice(self.alarms[scale])
            return Site(chest, voxel + uniform(-7, 7, 3))
        chest = random.randrange(len(self.thickness_mm))
        return Site(chest, random.choice(self.lung[scale][chest]) + 7 * torch.randn(3))

    def cubes(self, sites: Sequence[Site], side: int) -> tuple[Tensor, Tensor, Tensor]:
        """Hounsfield units, regions, and where in its scan each voxel lies. A whole chest keeps its way up."""
        count = len(sites)
        is_thin = self.thickness_mm[[site.chest for site in sites]] < 1.5
        turned = rotations(count, torch.where(is_thin & ~IS_COARSE, 1.2, 0.2), torch.where(IS_COARSE, 0.35, np.pi))
        zoom = FINE_MM / STORED_MM["fine"] * (uniform(-0.22, 0.15, count, 1) + uniform(-0.1, 0.1, count, 3)).exp()
        zoom[sometimes(0.5), 2] *= -1
        zoom[sometimes(0.3) & ~IS_COARSE, 0] *= -1
        voxels = (lattice(side).view(-1, 3) @ (turned * zoom[:, :, None])).view(count, side, side, side, 3)
        # A gentle bend makes new vessels of old ones, since there are few chests to learn from.
        bend = smooth_noise(3 * count, side, side // 10).unflatten(0, (count, 3)).movedim(1, -1)
        voxels = voxels + bend * uniform(0, 1.5, count, 1, 1, 1, 1)
        voxels = voxels + torch.stack([site.voxel for site in sites]).view(count, 1, 1, 1, 3)
        views = [self.view(scale, site.chest, at) for (scale, _), site, at in zip(BATCH, sites, voxels, strict=True)]
        hu, regions = torch.stack(views).unbind(1)
        return hu, regions, voxels

    def view(self, scale: str, chest: int, voxels: Tensor) -> Tensor:
        """Hounsfield units and regions (2, depth, rows, cols) at `voxels` (depth, rows, cols, 3)."""
        image = self.images[scale][chest]
        grid = (voxels * (2 / (torch.tensor(image.shape[1:]) - 1)) - 1).flip(-1)
        return functional.grid_sample(image[None], grid[None], padding_mode="border", align_corners=True)[0]


def _somewhere_in(lung: Tensor, hu: Tensor) -> Tensor:
    """An offset (cubes, 3) into each cube's lung. The pleura and vessels, where nodules are missed, are favoured."""
    share = cells(lung)
    weights = (share > 0.3) * (1 + 1.5 * (share < 0.9) + 1.5 * (cells(hu) > -600))
    weights = functional.pad(weights[:, 2:-2, 2:-2, 2:-2] + 1e-6, [2] * 6)
    chosen = torch.multinomial(weights.flatten(1), 1)[:, 0]
    return STRIDE * lattice(share.shape[-1]).view(-1, 3)[chosen] + uniform(-1, 1, len(hu), 3)


def with_lesion(
    hu: Tensor, regions: Tensor, lesions: Lesions, thickness_mm: Tensor, wanted: Tensor, is_decoy: Tensor
) -> tuple[Tensor, Target]:
    """Insert a nodule into each fine cube that is `wanted`, and a mass into each coarse one.

    A decoy is made in the same way, but is no lesion: it is a tube, or a speck of under 3 mm.
    """
    count, side = hu.shape[:2]
    mm, lung = torch.where(IS_COARSE, COARSE_MM, FINE_MM), regions.clamp(0, 1)
    rows = torch.where(IS_COARSE, lesions.masses(count), lesions.nodules(count))
    nodule_mm = (lesions.diameter_mm[rows] * uniform(-0.25, 0.2, count).exp()).clamp(4, 36)
    diameter_mm = torch.where(IS_COARSE, uniform(*np.log(MASS_DIAMETERS_MM), count).exp(), nodule_mm)
    diameter_mm = diameter_mm.minimum(0.8 * side * mm)
    is_tube = is_decoy & sometimes(0.5)
    radius = (
        torch.where(is_decoy, torch.where(is_tube, uniform(2.5, 6.5, count), uniform(1.8, 3, count)), diameter_mm)
        / mm
        / 2
    )
    offsets = lattice(side) - _somewhere_in(lung, hu).view(count, 1, 1, 1, 3)
    distance = offsets.norm(dim=-1)
    opacity, whole = lesions.render(rows, offsets / each(radius)[..., None], is_tube)

    # The section was already dimmed by its own slice's thickness, and is about to be again.
    gain = torch.where(IS_COARSE, uniform(1.05, 1.5, count) / lesions.density[rows], uniform(0.95, 1.4, count))
    is_calcified = (lesions.density[rows] > 1) & ~IS_COARSE
    opacity = (opacity * each(gain * wanted)).clamp(max=each(torch.where(is_calcified, 3.0, 1.0)))
    # A large lesion may have ragged ground glass and thickened vessels round it, and open airways or a cavity in it.
    is_large = wanted & ~is_decoy & (radius > 4)
    halo = blurred(whole, radius / 3, radius / 3) * (1 + smooth_noise(count, side, side // 3)).clamp(0, 2)
    vessels = ((hu - hu.flatten(1).kthvalue(side**3 // 10).values.view(-1, 1, 1, 1) - 80) / 900).clamp(0, 1)
    around = each(uniform(0, 1, count) * sometimes(0.4)) + each(uniform(0, 25, count) * sometimes(0.6)) * vessels
    opacity = opacity.maximum((halo * around * each(is_large)).clamp(max=1))
    airways = (2 * smooth_noise(count, side, side // 2) - each(uniform(1, 2, count))).clamp(0, 1)
    opacity = opacity * (1 - airways * each(is_large & sometimes(0.3)))
    lumpy = distance + each(radius / 5) * smooth_noise(count, side, side // 4)
    wall = (lumpy - each(radius * uniform(0.2, 0.55, count))).clamp(0, 1)
    opacity = torch.where(each(is_large & sometimes(0.06)), opacity * wall, opacity)
    opacity = blurred(opacity, (thickness_mm * uniform(0.3, 0.5, count)).clamp(min=0.6) / mm, uniform(0.2, 0.5, count))

    # Beyond the lung, only the blur of its edge is filled, so that the fat of the wall keeps its look.
    reach = (blurred(lung, torch.ones(count), torch.ones(count)) * 6).clamp(max=1)
    tissue_hu = each(uniform(0, 70, count)) + each(uniform(0, 15, count)) * torch.randn(hu.shape[1:])
    changed = inserted(hu, opacity * reach, tissue_hu)
    mask = whole * lung * each(wanted & ~is_decoy)
    size = mask.sum((1, 2, 3))
    is_visible = ((changed - hu) * mask).sum((1, 2, 3)) > 90 * size.clamp(min=25)
    is_lesion = is_visible & (size > 0.35 * whole.sum((1, 2, 3)))
    spread = each((radius / 3).clamp(min=0.9))
    core = cells(mask * (-((distance / spread).square() / 2).clamp(max=30)).exp())
    near = (distance < each(1.4 * radius + 3)) & each(is_lesion)
    target = Target(is_lesion, mask * each(is_lesion), near, core / core.sum((1, 2, 3), keepdim=True).clamp(min=1e-9))
    return torch.where(each(is_lesion | is_decoy), changed, hu), target


def as_other_scanners(hu: Tensor, thickness_mm: Tensor) -> Tensor:
    """Other doses, kernels, slice thicknesses and depths of breath."""
    count, side = hu.shape[:2]
    haze = each(uniform(-0.04, 0.07, count) + sometimes(0.15) * uniform(0, 0.15, count))
    haze = haze + each(uniform(0, 0.04, count)) * smooth_noise(count, side, 3)
    hu = inserted(hu, haze * torch.where(each(IS_COARSE), 0.5, 1))
    hu = hu + each(uniform(0, 1, count) ** 2 * torch.where(IS_COARSE, 25, 85)) * torch.randn_like(hu)
    thicker = (thickness_mm < 2) * sometimes(0.4) * uniform(0.5, 1, count) + sometimes(0.06) * uniform(0.8, 1.6, count)
    hu = blurred(hu, depth=thicker * ~IS_COARSE)
    sharper = each(uniform(-0.5, 1.1, count)) * (hu - blurred(hu, in_plane=torch.full((count,), 0.8)))
    return (hu + sharper) * each(uniform(0.96, 1.04, count)) + each(uniform(-25, 25, count))


def new_batch(chests: Chests, lesions: Lesions) -> Batch:
    """Cubes with up to two lesions each."""
    sites = [chests.site(*kind) for kind in BATCH]
    hu, regions, voxels = chests.cubes(sites, random.choice(SIDES))
    thickness_mm = chests.thickness_mm[[site.chest for site in sites]]
    is_hard = torch.tensor([is_hard for _, is_hard in BATCH])
    first = sometimes(0.8) & ~(is_hard & IS_COARSE), torch.zeros_like(is_hard)
    second = sometimes(0.7) & ~IS_COARSE & ~is_hard, sometimes(0.45) & ~IS_COARSE
    targets = []
    for wanted, is_decoy in (first, second):
        hu, target = with_lesion(hu, regions, lesions, thickness_mm, wanted, is_decoy)
        targets.append(target)
    return Batch(sites, as_other_scanners(hu, thickness_mm), regions > -0.05, voxels, targets)
