"""British Thoracic Society 2015, with the Brock and Herder models."""

from cancerdash.scan.case import risk
from cancerdash.scan.case.change import DIAMETER_MM, doubling_days, growth_ratio
from cancerdash.scan.case.guidelines.guideline import NOT_APPLICABLE, Guideline, Interview, Lesion, Step, band
from cancerdash.scan.case.terms import GROUND_GLASS, SOLID
from cancerdash.scan.spot import Spot, percent

GROWTH, RAISED_RISK = 1.25, 0.10
FIRST_DAYS, YEAR_DAYS, TWO_YEARS_DAYS = 60, 330, 690  # from which a scan counts as that at 3, 12 and 24 months
ACTIONS = {
    "none": "Discharge from nodule follow-up.",
    "consider-discharge": "Consider discharge, or further CT if the patient prefers.",
    "ct-24": "CT at 24 months from the first scan.",
    "ct-12": "CT at 12 months from the first scan.",
    "ct-3": "CT at 3 months.",
    "ct-or-biopsy": "Further CT or biopsy, as the patient prefers.",
    "pet-ct": "PET-CT, and then the Herder model.",
    "biopsy": "Consider biopsy.",
    "work-up": "Work-up, with a view to treatment.",
    "treat": "Consider excision or other treatment.",
}
SURVEILLANCE = "CT at 3 months, and at 12."


def _scope(patient: Interview) -> Step | None:
    is_child = patient.required("age") < risk.ADULT
    return Step(NOT_APPLICABLE, f"It is for patients aged {risk.ADULT} or more.") if is_child else None


def _rule(lesion: Lesion) -> Step:
    spot, kind = lesion.spot, lesion.type
    if spot.is_mass and kind != GROUND_GLASS:
        return Step("work-up", "a mass, which is beyond the rules for nodules")
    if lesion.has_benign_calcification():
        return Step("none", "benign calcification or fat")
    by_volume = kind == SOLID and spot.volume_mm3
    rule = f"{kind}, {spot.volume_mm3:,.0f} mm³" if by_volume else f"{kind}, {spot.long_mm:.1f} mm long"
    if 0 < spot.long_mm < 5 or (by_volume and by_volume < 80):
        rule += " (under 5 mm or 80 mm³)" if kind == SOLID else " (under 5 mm)"
        if lesion.is_new:
            return Step("ct-3", f"{rule}, but new", "Follow it with CT, such as at 3 months.")
        if not (lesion.change and lesion.change.status == "grown"):
            return Step("none", rule)
    if kind != SOLID:
        return _subsolid(lesion, rule)
    if lesion.before and _has_grown(spot, lesion.before):
        return _grown(lesion, rule, doubling_days(growth_ratio(spot, lesion.before), lesion.days))
    if spot.long_mm < 10 and lesion.is_pleural():
        return Step("none", f"{rule}, typical of a perifissural or subpleural nodule")
    if lesion.before and lesion.days >= FIRST_DAYS:
        return _stable(lesion, rule, has_volumes=bool(by_volume and lesion.before.volume_mm3))
    reached, words = band(by_volume, (0, 80, 300)) if by_volume else band(spot.long_mm, (5, 6, 8))
    rule += f" ({words})"
    if reached < 3:
        return Step("ct-12", rule) if reached == 1 else Step("ct-3", rule, SURVEILLANCE)
    return _large(lesion, rule)


def _has_grown(spot: Spot, before: Spot) -> bool:
    if spot.volume_mm3 and before.volume_mm3:
        return growth_ratio(spot, before) >= GROWTH
    return round(spot.diameter_mm - before.diameter_mm, 2) >= DIAMETER_MM


def _grown(lesion: Lesion, rule: str, doubling: int) -> Step:
    rule += f", grown, with a doubling time of {doubling:,} days"
    if doubling <= 400:
        return Step("work-up", f"{rule} (400 or less)")
    if lesion.days < YEAR_DAYS:
        return Step("ct-12", f"{rule} (over 400)")
    if doubling <= 600:
        return Step("ct-or-biopsy", f"{rule} (400 to 600)")
    return Step("consider-discharge", f"{rule} (over 600)")


def _stable(lesion: Lesion, rule: str, has_volumes: bool) -> Step:
    rule += f", not grown in {lesion.days:,} days"
    if lesion.days < YEAR_DAYS:
        return Step("ct-12", rule)
    if has_volumes or lesion.days >= TWO_YEARS_DAYS:
        return Step("none", rule)
    return Step("ct-24", f"{rule}, by diameter alone")


def _large(lesion: Lesion, rule: str) -> Step:
    is_raised, brock = _brock(lesion)
    if not is_raised:
        return Step("ct-3", f"{rule}, with {brock}", SURVEILLANCE)
    if not (uptake := lesion.optional("pet")):
        return Step("pet-ct", f"{rule}, with {brock}")
    if (mayo := lesion.terms.mayo) is None:
        lesion.required(*risk.MAYO_TERMS)
        mayo = risk.mayo_probability(lesion.terms, lesion.spot.diameter_mm)
    herder = risk.herder_probability(mayo, uptake)
    rule += f", with {uptake} uptake and a Herder probability of {percent(herder)}"
    if herder < RAISED_RISK:
        return Step("ct-3", f"{rule} (under 10%)", SURVEILLANCE)
    return Step("biopsy", f"{rule} (10 to 70%)") if herder <= 0.7 else Step("treat", f"{rule} (over 70%)")


def _subsolid(lesion: Lesion, rule: str) -> Step:
    before = lesion.before
    if before is None:
        return Step("ct-3", f"{rule} (5 mm or more)")
    more_solid = round((lesion.spot.solid_mm or 0) - (before.solid_mm or 0), 2) if before.solid_mm is not None else 0
    if max(round(lesion.spot.long_mm - before.long_mm, 2), more_solid) >= DIAMETER_MM:
        return Step("work-up", f"{rule}, grown by {DIAMETER_MM:g} mm or more", "Consider resection.")
    if lesion.days < FIRST_DAYS:
        return Step("ct-3", f"{rule} (5 mm or more)")
    is_raised, brock = _brock(lesion)
    if is_raised:
        return Step("ct-or-biopsy", f"{rule}, stable, with {brock}", "Further CT, biopsy or resection.")
    return Step("ct-12", f"{rule}, stable, with {brock}", "CT at 1, 2 and 4 years from the first scan.")


def _brock(lesion: Lesion) -> tuple[bool, str]:
    """Whether it is 10% or more. Terms that are unanswered are needed only if they could change that."""
    if (given := lesion.terms.brock) is not None:
        return given >= RAISED_RISK, f"a Brock probability of {percent(given)}"
    lesion.required("age")
    lesion.optional("count")
    known = lesion.terms.model_copy(update={"type": lesion.type, "count": lesion.count})
    unanswered = [name for name in risk.BROCK_TERMS if name not in ("type", "count") and lesion.optional(name) is None]
    least, most = (
        risk.brock_probability(known.model_copy(update=dict.fromkeys(unanswered, answer)), lesion.spot.long_mm)
        for answer in (False, True)
    )
    if least < RAISED_RISK <= most:
        lesion.required(*unanswered, at_worst="" if lesion.terms.pet else "pet-ct")
    if not unanswered:
        return least >= RAISED_RISK, f"a Brock probability of {percent(least)}"
    bound = f"at least {percent(least)}" if least >= RAISED_RISK else f"at most {percent(most)}"
    return least >= RAISED_RISK, f"a Brock probability of {bound}, whatever the answers still open"


BTS = Guideline(
    "BTS 2015",
    "The guideline is the British Thoracic Society's (Callister et al., Thorax 2015).",
    ACTIONS,
    _scope,
    _rule,
)
