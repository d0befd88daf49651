"""What is said about a clicked spot, and the spots worth a look."""

import numpy as np

from cancerdash.scan.assess import single_slice, whole_scan
from cancerdash.scan.assess.spots import covers
from cancerdash.scan.networks import weights
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Volume

__all__ = ["assess", "covers", "suggest"]

LEAST_SLICES, LEAST_DEPTH_MM = 5, 20  # with less, a vessel cannot be followed


def assess(volume: Volume, place: Place) -> Spot:
    """The nodule or mass at `place`, or a refusal. In a whole scan, any place in a lesion gives the same sizes."""
    if _has_depth(volume):
        return whole_scan.assess(volume, place, weights.detectors())
    return single_slice.assess(volume, place)


def suggest(volume: Volume) -> list[Spot]:
    """Every likely lesion, best first and doubtful ones last. Progress is reported to `cancerdash.progress`."""
    if _has_depth(volume):
        return whole_scan.suggest(volume, weights.detectors())
    return single_slice.suggest(volume)


def _has_depth(volume: Volume) -> bool:
    return len(volume.hu) >= LEAST_SLICES and np.ptp(volume.z_mm) >= LEAST_DEPTH_MM
