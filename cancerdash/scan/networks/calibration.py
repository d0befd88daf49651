"""From the networks' raw ratings to what is reported."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

# What each rating is reported as, from the low end of its scale to the high.
GRADES: dict[str, tuple[Any, ...]] = {
    "texture": ("ground glass", "part-solid", "solid"),
    "spiculation": (False, True),
    "calcification": (True, False),
}
LEAST_PART_SOLID_MM = 6  # in a smaller nodule, the blur of its edge hides any solid part
PART_SOLID_SHARES = 0.1, 0.9
SURELY_SOLID = 1.3  # as a rating of texture


@dataclass(frozen=True)
class Calibration:
    """Fitted by `training.calibrate` to readings of patients whom the networks had not seen."""

    intercept: float
    slope: float
    least_present: float  # below this there is no nodule at the spot
    cuts: dict[str, list[float]]  # between the grades

    def suspicion(self, ratings: Mapping[str, Any]) -> Any:
        return expit(self.intercept + self.slope * ratings["suspicious"])

    def grade(self, name: str, ratings: Mapping[str, Any]) -> Any:
        return np.array(GRADES[name])[np.digitize(ratings[name], self.cuts[name])].tolist()

    def type_by_density(self, ratings: Mapping[str, Any]) -> Any:
        """The grade of texture, from the share that is solid wherever the networks leave room for doubt."""
        by_share = np.array(GRADES["texture"])[np.digitize(ratings["solid_share"], PART_SOLID_SHARES)]
        is_in_doubt = (ratings["texture"] < SURELY_SOLID) | (ratings["solid_share"] < 0.5)
        is_open = (ratings["mean_mm"] >= LEAST_PART_SOLID_MM) & is_in_doubt
        return np.where(is_open, by_share, self.grade("texture", ratings)).tolist()
