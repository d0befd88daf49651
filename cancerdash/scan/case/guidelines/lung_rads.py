"""Lung-RADS v2022, for screening."""

from cancerdash.scan.case.guidelines.guideline import NOT_APPLICABLE, Guideline, Interview, Lesion, Step, band, rounded
from cancerdash.scan.case.terms import GROUND_GLASS, PART_SOLID, SOLID
from cancerdash.scan.spot import Spot

CATEGORIES = ("2", "3", "4A", "4B")
GROWTH_MM, YEAR = 1.5, 365
# A category, the days after which a stable nodule leaves it (3 or 6 months, less a fortnight), and the next one down.
STEPS_DOWN = {"4A": (75, "3"), "3": (165, "2")}
WORK_UP = "diagnostic CT, PET/CT, biopsy or referral."
ACTIONS = {
    "1": "Category 1: screening CT in 12 months.",
    "2": "Category 2: screening CT in 12 months.",
    "3": "Category 3: CT in 6 months.",
    "4A": "Category 4A: CT in 3 months. PET/CT may be used if the solid part is 8 mm or more.",
    "4B": f"Category 4B: {WORK_UP}",
    "4X": f"Category 4X: {WORK_UP}",
    "0": "Category 0: complete the scan or the comparison. For infection, CT in 1 to 3 months.",
}


def _scope(patient: Interview) -> Step | None:
    if patient.optional("screening", "this is a screening scan") is False:
        return Step(NOT_APPLICABLE, "It is only for screening.")
    patient.optional("other_finding")
    if patient.optional("incomplete", "the scan is complete and shows no infection"):
        return Step("0", "The scan is incomplete, or suggests infection.")
    return None


def _rule(lesion: Lesion) -> Step:
    mm, kind = rounded(lesion.spot.diameter_mm, 1), lesion.type
    if lesion.has_benign_calcification():
        return Step("1", "benign calcification or fat")
    if lesion.before:
        code, rule = _followed(lesion, lesion.before, mm)
    else:
        code, rule = _new(lesion, mm) if lesion.is_new else _baseline(lesion, mm)
    if code != "2" and kind == SOLID and mm < 10 and not _has_grown(lesion) and lesion.is_pleural():
        code, rule = "2", "juxtapleural, smooth and under 10 mm"
    if code != "2" and lesion.optional("worrying", "it has no other worrying feature"):
        code, rule = "4X", f"{rule}, with worrying features"
    return Step(code, f"{kind}, {mm:.1f} mm, {rule}")


def _baseline(lesion: Lesion, mm: float) -> tuple[str, str]:
    solid_mm = lesion.solid_mm if lesion.type == PART_SOLID and mm >= 6 else 0
    code, words = _by_size(lesion.type, mm, solid_mm)
    return code, f"as at baseline ({words})"


def _by_size(kind: str, mm: float, solid_mm: float) -> tuple[str, str]:
    if kind == PART_SOLID and mm >= 6:
        reached, words = band(rounded(solid_mm, 1), (6, 8))
        return CATEGORIES[reached + 1], f"solid part {words} mm"
    reached, words = band(mm, {SOLID: (6, 8, 15), PART_SOLID: (6,), GROUND_GLASS: (30,)}[kind])
    return CATEGORIES[reached], f"{words} mm"


def _new(lesion: Lesion, mm: float) -> tuple[str, str]:
    if lesion.type == PART_SOLID and mm < 6:
        return "3", "new (under 6 mm)"
    if lesion.type == PART_SOLID:
        return lesion.required("category", at_worst="4B"), "wholly new, in the category that you chose"
    reached, words = band(mm, (4, 6, 8) if lesion.type == SOLID else (30,))
    return CATEGORIES[reached], f"new ({words} mm)"


def _gain(now_mm: float, before_mm: float) -> float:
    return rounded(rounded(now_mm, 1) - rounded(before_mm, 1), 1)


def _has_grown(lesion: Lesion) -> bool:
    return lesion.before is not None and _gain(lesion.spot.diameter_mm, lesion.before.diameter_mm) > GROWTH_MM


def _is_fast(lesion: Lesion, gain_mm: float) -> bool:
    """Whether it must have gained over 1.5 mm in some 12 months."""
    return gain_mm > GROWTH_MM and gain_mm > GROWTH_MM * lesion.days / YEAR


def _followed(lesion: Lesion, before: Spot, mm: float) -> tuple[str, str]:
    kind, is_growing = lesion.type, _is_fast(lesion, _gain(mm, before.diameter_mm))
    if kind == GROUND_GLASS:
        if mm >= 30 and is_growing:
            return lesion.required("category", at_worst="4B"), "growing fast, in the category that you chose"
        return "2", "under 30 mm" if mm < 30 else "stable or growing slowly"
    if kind == SOLID and is_growing:
        reached, words = band(mm, (8,))
        return CATEGORIES[reached + 2], f"growing by over {GROWTH_MM} mm in 12 months ({words} mm)"
    if kind == PART_SOLID and before.solid_mm is not None:
        is_new = lesion.solid_mm > 0 and not before.solid_mm
        if is_new or _is_fast(lesion, _gain(lesion.solid_mm, before.solid_mm)):
            reached, words = band(rounded(lesion.solid_mm, 1), (4,))
            return CATEGORIES[reached + 2], f"with a {'new' if is_new else 'growing'} solid part ({words} mm)"
    now, rule = _baseline(lesion, mm)
    if _has_grown(lesion):
        if not is_growing and lesion.required("slow_growth", at_worst="4B"):
            return "4B", "growing slowly over several screens"
        return now, f"larger, and so {rule}"
    then = _by_size(kind, rounded(before.diameter_mm, 1), before.solid_mm or 0)[0]
    if CATEGORIES.index(now) > CATEGORIES.index(then):
        return now, f"past a threshold of size, and so {rule}"
    return _stable(lesion, lesion.optional("prior_category", f"its earlier category was {then}") or then)


def _stable(lesion: Lesion, earlier: str) -> tuple[str, str]:
    rule = f"stable or smaller since category {earlier}"
    if earlier == "4B" and lesion.optional("proven_benign", "work-up has not proven it benign"):
        return "2", f"{rule}, and proven benign"
    if earlier in STEPS_DOWN:
        days, lower = STEPS_DOWN[earlier]
        return (lower, rule) if lesion.days >= days else (earlier, f"{rule}, but too soon to step down")
    return earlier, rule


LUNG_RADS = Guideline(
    "Lung-RADS v2022",
    "Lung-RADS® is the work and the mark of the American College of Radiology.",
    ACTIONS,
    _scope,
    _rule,
    no_nodule="1",
)
