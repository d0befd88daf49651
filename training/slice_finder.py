"""The finder learns from nodules, and from the normal lung that it has lately got most wrong."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from cancerdash.arrays import Array
from cancerdash.scan.networks.planar import FINDER_MM, Finder
from training.fit import fast, finding_loss, fitted, placed
from training.patches import DEVICE, Patches, as_other_scanners, blurred, sometimes, uniform

BATCH = 20, 12  # with a nodule, and without
SIDE = 56
EASIEST = 0.05  # how often a patch with no false alarm is drawn, against one with a sure one


def fit_finder(data: Mapping[str, Array], rows: Array, seed: int, steps: int, batches: int) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    patches, finder = Patches(data, rows, seed, ("normal", "picture")), Finder()
    nodules, normal = (size * batches for size in BATCH)
    count = nodules + normal
    hardness = torch.ones(len(patches.images) - len(rows), device=DEVICE)

    def loss() -> Tensor:
        hard = torch.multinomial(hardness, normal)
        chosen = torch.cat([patches.pick(nodules, 0), hard + len(rows)])
        # Each is moved by up to 15 mm, whatever its pixels' size.
        centres = uniform(-0.42, 0.42, count, 2) / patches.pixel_mm[chosen, None].clamp(min=0.7)
        hu, mask = patches.views(chosen, centres, SIDE, FINDER_MM * uniform(-0.3, 0.15, count).exp())
        hu = torch.where(sometimes(0.2, count), blurred(hu, (3, 1)), hu)  # as in a cut across thick slices
        # Nodules must be as often coarse as normal lung is, or coarseness would pass for a sign of health.
        hu = torch.where(sometimes(0.45, count) & (patches.pixel_mm[chosen, None, None] < 1), _coarse(hu), hu)
        with fast():
            logits = finder(as_other_scanners(hu, pictures=0.3)).float()
        hardness[hard] = EASIEST + logits[nodules:].detach().flatten(1).topk(40).values.sigmoid().mean(1)
        return finding_loss(logits, mask, nodules)

    return fitted(placed(finder), loss, steps)


def _coarse(hu: Tensor) -> Tensor:
    """As in a picture that was shrunk."""
    side = int(torch.randint(SIDE // 2, SIDE * 3 // 4, ()))
    small = functional.interpolate(hu[:, None].clamp(max=150), side, mode="bilinear", antialias=True)
    return functional.interpolate(small, SIDE, mode="bilinear")[:, 0]
