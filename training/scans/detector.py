"""The detector learns from cubes of real chests with lesions inserted, and from its own recent false alarms."""

import random
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from cancerdash.arrays import Array
from cancerdash.scan.networks.detector import Detector
from cancerdash.scan.networks.inference import half_precision
from training.fit import fitted
from training.scans.chests import SCAN_FOLDS
from training.scans.cubes import BATCH, IS_COARSE, Batch, Chests, Site, Target, cells, new_batch
from training.scans.lesions import Lesions

ALARM = -2.0  # the log odds that make a false alarm worth returning to
ECHOES, KEPT = 2.5, 30  # a batch costs more to make than to learn from, so the last few are used that often


def outline_loss(inside: Tensor, targets: Sequence[Target], is_known: Tensor) -> Tensor:
    """Dice round each lesion, so that a small one counts as much as a large one, and cross entropy everywhere."""
    mask = torch.stack([target.mask for target in targets]).amax(0)
    chance = inside.sigmoid()
    # This has the gradient of cross entropy, at a fraction of its cost.
    loss = 10 * (inside * ((chance.detach() - mask) * is_known)).mean()
    errors, sizes = (chance - mask).square(), chance.square() + mask.square()
    for target in targets:
        loss = loss + 2 * ((errors * target.near).sum((1, 2, 3)) / ((sizes * target.near).sum((1, 2, 3)) + 1)).mean()
    return loss


def scans_outside(data: Mapping[str, Array], fold: int) -> list[dict[str, Array]]:
    scans: dict[str, dict[str, Array]] = defaultdict(dict)
    for key in data:
        if key.startswith("scans/"):
            _, scan, name = key.split("/")
            scans[scan][name] = data[key]
    return [scan for number, scan in enumerate(scans.values()) if number % SCAN_FOLDS != fold]


def fit_detector(data: Mapping[str, Array], rows: Array, fold: int, steps: int) -> dict[str, Tensor]:
    """It sees no scan of `fold`, and no real lesion of any patient with a whole scan."""
    torch.manual_seed(fold)
    random.seed(fold)
    chests, detector = Chests(scans_outside(data, fold)), Detector()
    lesions = Lesions(data, rows[~data["has_chest"][rows]])
    torch.nn.init.constant_(detector.get_parameter("head.bias"), -5)  # lesions are rare
    kept: deque[Batch] = deque(maxlen=KEPT)

    def loss() -> Tensor:
        is_new = len(kept) < KEPT or random.random() < 1 / ECHOES
        if is_new:
            kept.append(new_batch(chests, lesions))
        at = -1 if is_new else random.randrange(KEPT)
        kept[at] = kept[at].mirrored()
        sites, hu, is_known, voxels, targets = kept[at]
        with half_precision():
            heat, inside = detector(hu, IS_COARSE.float())
        excused = cells(sum((target.mask for target in targets), (~is_known).float())) > 0.01
        excused = functional.max_pool3d(excused.float(), 3, 1, 1) > 0
        # At the cube's edge, a vessel that is cut off cannot be told from a nodule.
        normal = heat.masked_fill(excused, -30)[:, 1:-1, 1:-1, 1:-1].flatten(1)
        worst, where = normal.detach().max(1)
        places = voxels[:, 2:-2:2, 2:-2:2, 2:-2:2].flatten(1, 3)[torch.arange(len(hu)), where]
        for (scale, is_hard), site, alarm, place in zip(BATCH, sites, worst, places, strict=True):
            # Where only the tumour was marked, a small alarm may be a true nodule.
            if alarm > ALARM and is_new and not is_hard and (scale == "coarse" or chests.is_fully_read[site.chest]):
                chests.alarms[scale].append(Site(site.chest, place))
        missed = sum(functional.softplus(-(heat * t.core).sum((1, 2, 3))) * t.is_lesion for t in targets)
        return (missed + functional.softplus(normal.logsumexp(1))).mean() + outline_loss(inside, targets, is_known)

    return fitted(detector.to(memory_format=torch.channels_last_3d), loss, steps)
