"""The section finder learns from real nodules where they lie, and from normal chests cut in every direction."""

import random
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from cancerdash.arrays import Array
from cancerdash.scan.networks.planar import FINDER_MM, SECTION_SIDE, section_finder
from training.fit import fast, finding_loss, fitted, placed
from training.patches import DEVICE, SIDE, as_other_scanners, warped
from training.scans.chests import STORED_MM
from training.scans.cubes import Chests, Site, blurred
from training.scans.detector import scans_outside
from training.scans.lesions import Lesions, inserted, uniform

REAL, INSERTED, FRESH, HARD = 16, 4, 9, 9  # in a batch: nodules, and then normal sections, the last of false alarms
ALARM = -1.0  # the log odds that make a false alarm worth returning to


def _planes(sites: Sequence[Site]) -> Tensor:
    """Voxels (sites, rows, cols, 3). A row lies in the axial plane, so thick slices blur only from row to row."""
    count = len(sites)
    turn, tilt = uniform(-np.pi, np.pi, count), uniform(-1.9, 1.9, count) * (uniform(0, 1, count) < 0.8)
    down = torch.stack([tilt.sin(), tilt.cos() * turn.cos(), tilt.cos() * turn.sin()], 1)
    across = torch.stack([torch.zeros(count), -turn.sin(), turn.cos()], 1)
    zoom = FINDER_MM / STORED_MM["fine"] * uniform(-0.2, 0.2, count, 1, 1).exp()
    steps = (torch.arange(SECTION_SIDE)[:, None] - (SECTION_SIDE - 1) / 2) * zoom
    middles = torch.stack([site.voxel for site in sites])
    return middles[:, None, None] + (steps * down[:, None])[:, :, None] + (steps * across[:, None])[:, None]


def _as_sections(images: Tensor) -> Tensor:
    """Axial images (images, rows, cols), as blurred as a section in any direction may be."""
    count = len(images)
    images = blurred(images[:, None], in_plane=uniform(0.3, 0.8, count))[:, 0]
    return blurred(images, depth=uniform(0.5, 1.9, count) * (uniform(0, 1, count) < 0.6))


def fit_section_finder(data: Mapping[str, Array], rows: Array, fold: int, steps: int) -> dict[str, Tensor]:
    """It sees no scan of `fold`, and no nodule of any patient with a whole scan."""
    torch.manual_seed(fold)
    random.seed(fold)
    rows = rows[~data["has_chest"][rows]]
    chests, lesions, finder = Chests(scans_outside(data, fold)), Lesions(data, rows), section_finder()
    patches = torch.cat([torch.tensor(data["hu"][rows]).float()[:, None], lesions.sections], 1).to(DEVICE)
    zooms = torch.tensor((SECTION_SIDE - 1) * FINDER_MM / ((SIDE - 1) * data["pixel_mm"][rows])).float()

    def nodules(count: int) -> Tensor:
        """Hounsfield units, opacity and mask."""
        chosen = lesions.nodules(count)
        middles, zoom = uniform(-0.25, 0.25, count, 2), zooms[chosen] * uniform(-0.25, 0.2, count).exp()
        views = warped(patches[chosen], middles.to(DEVICE), zoom.to(DEVICE), SECTION_SIDE, stretch=0.15)
        return views.cpu().transpose(0, 1)

    def loss() -> Tensor:
        sites = [chests.site("fine", is_hard) for is_hard in [False] * (INSERTED + FRESH) + [True] * HARD]
        voxels = _planes(sites)
        views = [chests.view("fine", site.chest, at[None]) for site, at in zip(sites, voxels, strict=True)]
        normal, regions = torch.cat(views, 1)
        real, _, real_mask = nodules(REAL)
        # Some sections get a nodule, or the look of these few scans would pass for a sign of health.
        _, opacity, inserted_mask = nodules(INSERTED) * regions[:INSERTED].clamp(0, 1)
        hu = torch.cat([_as_sections(real), inserted(normal[:INSERTED], _as_sections(opacity)), normal[INSERTED:]])
        mask = torch.cat([real_mask, inserted_mask, torch.zeros_like(normal[INSERTED:])])
        with fast():
            logits = finder(as_other_scanners(hu.to(DEVICE), pictures=0)).float().cpu()
        is_marked = torch.cat([torch.zeros_like(real), regions]) < -0.05
        logits = logits.masked_fill(is_marked & (mask == 0), -30)
        for at in range(INSERTED, INSERTED + FRESH):
            alarm, where = logits[REAL + at].flatten().max(0)
            if alarm > ALARM and chests.is_fully_read[sites[at].chest]:
                chests.alarms["fine"].append(Site(sites[at].chest, voxels[at].flatten(0, 1)[where]))
        return finding_loss(logits, mask, REAL + INSERTED)

    return fitted(placed(finder), loss, steps)
