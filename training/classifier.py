"""The classifier learns from nodules alone, seen from about their middle, where the outliners will have put it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from cancerdash.arrays import Array
from cancerdash.scan.networks.planar import CLASSIFIER_SIDE, PATCH_MM, TRAITS, Classifier
from training.fit import cross_entropy, fast, fitted, placed
from training.patches import DEVICE, SIDE, Patches, as_other_scanners, sometimes, tensor, uniform

BATCH = 32
LABEL_WEIGHTS = (0.7, 0.3)  # suspicious, and not unlikely
TRAIT_WEIGHTS = (0.6, 0.1, 0.12, 0.2, 0.08, 0.08, 0.12, 0.03, 1.0)  # TRAITS, then the log of the area
OFF_CENTRE_MM = 0.8
SOLID_CALCIUM = 3.5  # on LIDC's scale, the benign patterns lie below


def fit_classifier(data: Mapping[str, Array], rows: Array, seed: int, steps: int, batches: int) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    patches, classifier, count = Patches(data, rows, seed), Classifier(), BATCH * batches
    labels = tensor(np.stack([data["label"][rows] == "suspicious", data["label"][rows] != "unlikely"], 1))
    traits = tensor(np.stack([*(data[name][rows] for name in TRAITS), 2 * np.log(data["diameter_mm"][rows])], 1))
    traits -= traits.mean(0)
    is_calcified = tensor(data["calcification"][rows]) <= SOLID_CALCIUM
    # One opinion is noisier than four, and one patient's nodules were rated by the same people.
    often = tensor(np.sqrt(data["readers"][rows] / data["in_patient"][rows]))
    label_weights, trait_weights = tensor(np.array(LABEL_WEIGHTS)), tensor(np.array(TRAIT_WEIGHTS))

    def loss() -> Tensor:
        chosen = torch.multinomial(often, count, replacement=True)
        # Calcium is benign at any size, but few calcified nodules are large.
        zoom = torch.where(is_calcified[chosen] & sometimes(0.4, count).flatten(), uniform(1, 2.2, count), 1)
        clicks = torch.randn(count, 2, device=DEVICE) * OFF_CENTRE_MM / patches.pixel_mm[chosen, None] / (SIDE // 2)
        hu, _ = patches.views(chosen, clicks, CLASSIFIER_SIDE, PATCH_MM / zoom)
        wanted = traits[chosen]
        wanted[:, -1] += 2 * zoom.log()
        with fast():
            given = classifier(as_other_scanners(hu, pictures=0.15)).float()
        wrong = cross_entropy(given[:, :2], labels[chosen], reduction="none") @ label_weights
        return (wrong + (given[:, 2:] - wanted) ** 2 @ trait_weights).mean()

    return fitted(placed(classifier), loss, steps)
