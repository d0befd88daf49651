"""The mass finder learns from normal slices into which the shapes of real nodules are pasted, enlarged."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from cancerdash.arrays import Array
from cancerdash.scan.networks.planar import MASS_PIXEL_MM, MASS_SIDE, mass_finder
from training.fit import fast, finding_loss, fitted, placed
from training.patches import DEVICE, SIDE, as_other_scanners, blurred, drawn, sometimes, tensor, uniform, warped

MASS_BATCH = 11, 16  # with a mass, and in all
DIAMETERS_MM = 22, 105


def fit_mass_finder(data: Mapping[str, Array], rows: Array, seed: int, steps: int, batches: int) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    finder, (masses, count) = mass_finder(), (size * batches for size in MASS_BATCH)
    chests = torch.stack([tensor(data["chest_hu"]), tensor(data["chest_lungs"])], 1)
    shapes = tensor(data["mask"][rows][data["mask"][rows].sum(axis=(1, 2)) > 200])

    def loss() -> Tensor:
        chosen = chests[torch.randint(len(chests), (count,), device=DEVICE)]
        zoom = uniform(-0.15, 0.22, count).exp()
        hu, lungs = warped(chosen, uniform(-0.1, 0.1, count, 2), zoom, MASS_SIDE, turn=0.3, stretch=0.12).unbind(1)
        shape = _enlarged(shapes[torch.randint(len(shapes), (count,), device=DEVICE)], drawn(lungs))
        shape[masses:] = 0
        # Some masses end sharply, and some fade into ragged ground glass.
        ragged = (blurred(shape, (7, 7)) * (1 + 3 * blurred(torch.randn_like(shape)))).clamp(0, 1)
        solid = torch.maximum(shape, sometimes(0.6, count) * uniform(0, 1, count, 1, 1) * ragged)
        hu = torch.lerp(hu, torch.maximum(hu, uniform(-20, 60, count, 1, 1)), solid)
        with fast():
            logits = finder(as_other_scanners(hu, pictures=0.5))
        return finding_loss(logits.float(), shape * lungs, masses)

    return fitted(placed(finder), loss, steps)


def _enlarged(shapes: Tensor, places: Tensor) -> Tensor:
    """Each shape at a mass's size, with its middle at its place."""
    count = len(shapes)
    across = 2 * (shapes.sum((1, 2)) / np.pi).sqrt()
    wanted = uniform(*np.log(DIAMETERS_MM), count).exp() / MASS_PIXEL_MM
    zoom = across / wanted * MASS_SIDE / SIDE
    middle = warped(shapes[:, None], torch.zeros_like(places), zoom, MASS_SIDE, stretch=0.2, padding="zeros")
    shift = torch.cat([torch.eye(2, device=DEVICE).expand(count, 2, 2), -places[:, :, None]], 2)
    grid = torch.nn.functional.affine_grid(shift, list(middle.shape), align_corners=True)
    return torch.nn.functional.grid_sample(middle, grid, align_corners=True)[:, 0]
