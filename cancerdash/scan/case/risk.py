"""The Brock, Mayo and Herder probabilities of cancer. Every term is the clinician's."""

import math
from typing import Any, NamedTuple

from cancerdash.scan.case.terms import CHEST_CANCER, LABELS, OLD_CANCER, RECENT_CANCER, Terms
from cancerdash.scan.spot import MASS_MM, SMALLEST_MM
from cancerdash.words import listing

TYPE_TERMS = {"solid": 0.0, "part-solid": 0.3770, "ground glass": -0.1276}
UPTAKE_TERMS = {"absent": 0.0, "faint": 2.322, "moderate": 4.617, "intense": 4.771}
MAYO_SMALLEST_MM, ADULT = 4, 18
SCREENED_AGES = (50, 75)
BROCK_TERMS = ("age", "female", "family_history", "emphysema", "count", "upper_lobe", "type", "spiculated")
MAYO_TERMS = ("age", "ever_smoked", "earlier_cancer", "upper_lobe", "spiculated")
LIMITS = ("ever_smoked", "count", "benign_calcification", "perifissural")  # which say whether either model applies


class Risk(NamedTuple):
    model: str
    probability: float | None
    note: str  # why there is no probability, or what to bear in mind


def brock(terms: Terms, long_mm: float, mean_mm: float) -> Risk:
    limits = {f"the nodule is under {SMALLEST_MM} mm": long_mm < SMALLEST_MM}
    if why := _withheld(terms, mean_mm, limits) or _lacking(terms, BROCK_TERMS):
        return Risk("Brock", None, why)
    note = "Made for screening CT of current and former smokers aged 50 to 75"
    is_like_them = terms.ever_smoked and SCREENED_AGES[0] <= (terms.age or 0) <= SCREENED_AGES[1]
    note += "." if is_like_them else ", which this patient is not."
    return Risk("Brock", brock_probability(terms, long_mm), note)


def brock_probability(t: Any, long_mm: float) -> float:
    """The full model with spiculation (McWilliams et al. 2013), which was made with the long diameter."""
    x = -6.7892 + 0.0287 * (t.age - 62) + 0.6011 * t.female + 0.2961 * t.family_history + 0.2953 * t.emphysema
    x += -5.3854 * ((long_mm / 10) ** -0.5 - 1.58113883) + TYPE_TERMS[t.type] + 0.6581 * t.upper_lobe
    return _logistic(x - 0.0824 * (t.count - 4) + 0.7729 * t.spiculated)


def mayo(terms: Terms, mean_mm: float) -> Risk:
    limits = {
        "there are several nodules": (terms.count or 1) > 1,
        "there was a cancer within five years": terms.earlier_cancer == RECENT_CANCER,
        "there was a cancer in the chest": terms.earlier_cancer == CHEST_CANCER,
        f"the nodule is under {MAYO_SMALLEST_MM} mm": mean_mm < MAYO_SMALLEST_MM,
    }
    if why := _withheld(terms, mean_mm, limits) or _lacking(terms, MAYO_TERMS):
        return Risk("Mayo", None, why)
    return Risk("Mayo", mayo_probability(terms, mean_mm), "Made for solitary nodules of 4 to 30 mm.")


def mayo_probability(t: Any, mean_mm: float) -> float:
    """Swensen et al. 1997, with the mean diameter."""
    x = -6.8272 + 0.0391 * t.age + 0.7917 * t.ever_smoked + 1.3388 * (t.earlier_cancer == OLD_CANCER)
    return _logistic(x + 0.1274 * mean_mm + 1.0407 * t.spiculated + 0.7838 * t.upper_lobe)


def herder_probability(mayo: float, uptake: str) -> float:
    """Herder et al. 2005: the Mayo probability, as a fraction, revised by the uptake on PET."""
    return _logistic(-4.739 + 3.691 * mayo + UPTAKE_TERMS[uptake])


def _withheld(terms: Terms, mean_mm: float, limits: dict[str, bool]) -> str:
    shared = {
        "this is a mass": mean_mm > MASS_MM,
        f"the patient is under {ADULT}": terms.age is not None and terms.age < ADULT,
        "the calcification is of a benign pattern": terms.benign_calcification,
        "the nodule is perifissural": terms.perifissural,
    }
    reasons = [reason for reason, applies in (shared | limits).items() if applies]
    return f"Withheld, since {listing(reasons)}: the model was not made for that." if reasons else ""


def _lacking(terms: Terms, own: tuple[str, ...]) -> str:
    names = [label.lower() for name, label in LABELS.items() if name in LIMITS + own and getattr(terms, name) is None]
    return f"Still needs: {', '.join(names)}." if names else ""


def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))
