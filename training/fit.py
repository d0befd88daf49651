"""The loop that trains every network, and the losses of those that see one slice."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cancerdash.arrays import Array
from cancerdash.scan.networks.inference import half_precision
from cancerdash.scan.networks.planar import PATCH_MM, PATCH_SIDE, RATINGS, RatingUNet
from training.patches import DEVICE, Patches, as_other_scanners, blurred, tensor

RATING_BATCH = 24, 5, 3  # clicks on a nodule, beside one, and in the normal scan
RATING_WEIGHTS = (0.6, 0.12, 0.12, 0.2)  # malignancy, texture, spiculation, calcification
cross_entropy = functional.binary_cross_entropy_with_logits


def placed(network: nn.Module) -> nn.Module:
    """A 2D network on the device that trains, in the layout that is fastest there."""
    return network.to(DEVICE).to(memory_format=torch.channels_last)


def fitted(network: nn.Module, loss: Callable[[], Tensor], steps: int) -> dict[str, Tensor]:
    """The trained weights, in the half precision that they are stored in."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.15)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
    return {name: value.cpu().half().contiguous() for name, value in network.state_dict().items()}


def fast() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16) if DEVICE == "cuda" else half_precision()


def dice_loss(logits: Tensor, mask: Tensor) -> Tensor:
    chance = logits.sigmoid()
    return 1 - ((2 * (chance * mask).sum((1, 2)) + 1) / ((chance + mask).sum((1, 2)) + 1)).mean()


def size_loss(logits: Tensor, mask: Tensor) -> Tensor:
    """The error in diameter, in mm. Dice forgives a large nodule the millimetre that it holds against a small one."""
    drawn, true = (2 * PATCH_MM * (area.sum((1, 2)) / np.pi + 1).sqrt() for area in (logits.sigmoid(), mask))
    return (drawn - true).abs().mean()


def finding_loss(logits: Tensor, mask: Tensor, lesions: int) -> Tensor:
    """The first `lesions` images hold one. Each image's worst false alarms count extra, or they would be drowned."""
    errors = cross_entropy(logits, mask, reduction="none")
    alarms = (errors * (blurred(mask, (7, 7)) == 0)).flatten(1).topk(24).values
    return 4 * errors.mean() + dice_loss(logits[:lesions], mask[:lesions]) + 0.25 * alarms.mean()


def fit_rating_unet(data: Mapping[str, Array], rows: Array, seed: int, steps: int, batches: int) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    patches, network = Patches(data, rows, seed), RatingUNet()
    on, beside, normal = (size * batches for size in RATING_BATCH)
    suspicious = tensor(data["label"][rows] == "suspicious")
    rated = tensor(np.stack([data[name][rows] - 3 for name in RATINGS[2:]], 1))
    reliability = tensor(
        np.sqrt(data["readers"][rows] / data["readers"][rows].mean())
    )  # one opinion is noisier than four
    present, weights = tensor(np.arange(on + beside + normal) < on), tensor(np.array(RATING_WEIGHTS))

    def loss() -> Tensor:
        chosen = patches.pick(on + beside, normal)
        hits = chosen[:on]
        clicks = torch.cat([patches.hits(hits), patches.missed(chosen[on:])])
        hu, mask = patches.views(chosen, clicks, PATCH_SIDE, PATCH_MM)
        with fast():
            logits, ratings = network(as_other_scanners(hu, pictures=0.2))
        logits, ratings = logits.float(), ratings.float()
        rating = (ratings[:on, 2:] - rated[hits]) ** 2 @ weights
        rating = rating + 0.5 * cross_entropy(ratings[:on, 1], suspicious[hits], reduction="none")
        outline = 2 * dice_loss(logits[:on], mask[:on]) + 4 * cross_entropy(logits[:on], mask[:on])
        outline = outline + 0.15 * size_loss(logits[:on], mask[:on])
        return outline + (rating * reliability[hits]).mean() + 0.7 * cross_entropy(ratings[:, 0], present)

    return fitted(placed(network), loss, steps)
