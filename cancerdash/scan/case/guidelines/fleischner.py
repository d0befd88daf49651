"""Fleischner Society 2017, for nodules found by chance."""

from cancerdash.scan.case.guidelines.guideline import NOT_APPLICABLE, Guideline, Interview, Lesion, Step, rounded
from cancerdash.scan.case.terms import GROUND_GLASS, PART_SOLID, SOLID

YOUNGEST, GROWTH_MM, PERSISTENT_DAYS = 35, 2, 75
EXCLUDED = {
    "screening": ("this is no screening scan", "It is not for screening."),
    "known_cancer": ("the patient has no known cancer", "It is not for patients with a known cancer."),
    "immunosuppressed": ("the patient is not immunosuppressed", "It is not for immunosuppressed patients."),
}
ACTIONS = {
    "none": "No routine follow-up.",
    "optional-12": "Optional CT at 12 months.",
    "ct-6-12": "CT at 6 to 12 months.",
    "ct-3-6": "CT at 3 to 6 months.",
    "ct-3-or-work-up": "Consider CT at 3 months, PET/CT or biopsy.",
    "work-up": "Work-up: PET/CT, biopsy or resection.",
}


def _scope(patient: Interview) -> Step | None:
    patient.optional("age")
    reasons = [reason for name, (condition, reason) in EXCLUDED.items() if patient.optional(name, condition)]
    if not reasons and patient.required("age") < YOUNGEST:
        reasons = [f"It is for patients aged {YOUNGEST} or more."]
    return Step(NOT_APPLICABLE, " ".join(reasons)) if reasons else None


def _rule(lesion: Lesion) -> Step:
    spot, kind = lesion.spot, lesion.type
    if spot.is_mass and kind != GROUND_GLASS:
        return Step("work-up", "a mass, which is beyond the rules for nodules")
    if lesion.has_benign_calcification():
        return Step("none", "benign calcification or fat")
    if lesion.before and spot.diameter_mm and spot.diameter_mm - lesion.before.diameter_mm >= GROWTH_MM - 1e-9:
        return Step("work-up", f"it has grown by {GROWTH_MM} mm or more")
    if kind == SOLID and lesion.is_perifissural():
        return Step("none", "a typical perifissural nodule")
    if spot.diameter_mm or not spot.volume_mm3:
        mm = rounded(spot.diameter_mm)
        size, is_small, is_large = f"{mm:g} mm", mm < 6, mm > 8
    else:
        size, is_small, is_large = f"{spot.volume_mm3:,.0f} mm³", spot.volume_mm3 < 100, spot.volume_mm3 > 250
    lesion.optional("count")
    rule = f"{'one of several' if lesion.count > 1 else 'single'}, {kind}, {size}"
    step = _solid(lesion, rule, is_small, is_large) if kind == SOLID else _subsolid(lesion, rule, is_small)
    if lesion.before and step.code.startswith(("ct", "optional")):
        since = "The months count from the scan that first showed it."
        return step._replace(action=f"{step.action or ACTIONS[step.code]} {since}")
    return step


def _solid(lesion: Lesion, rule: str, is_small: bool, is_large: bool) -> Step:
    if is_small:
        risk = lesion.required("risk", at_worst="optional-12")
        return Step("optional-12" if risk == "high" else "none", f"{rule} (under 6 mm), at {risk} risk")
    if is_large and lesion.count == 1:
        return Step("ct-3-or-work-up", f"{rule} (over 8 mm)")
    code, band = ("ct-3-6", "6 mm or more") if lesion.count > 1 else ("ct-6-12", "6 to 8 mm")
    second = "" if lesion.optional("risk") == "high" else ", which is optional at low risk"
    return Step(code, f"{rule} ({band})", f"{ACTIONS[code]} Then CT at 18 to 24 months{second}.")


def _subsolid(lesion: Lesion, rule: str, is_small: bool) -> Step:
    if is_small and lesion.count > 1:
        return Step("ct-3-6", f"{rule} (under 6 mm)", f"{ACTIONS['ct-3-6']} If stable, consider CT at 2 and 4 years.")
    if is_small:
        return Step("none", f"{rule} (under 6 mm)")
    if lesion.type == PART_SOLID:
        solid, before = rounded(lesion.solid_mm), lesion.before
        rule += f", with a solid part of {solid:g} mm"
        if solid > 8:
            return Step("work-up", f"{rule} (over 8 mm)")
        if before and before.solid_mm is not None and solid - rounded(before.solid_mm) >= GROWTH_MM:
            return Step("work-up", f"{rule} that has grown")
        if before and solid >= 6 and lesion.days >= PERSISTENT_DAYS:
            return Step("work-up", f"{rule} (6 mm or more) that persists, which is highly suspicious")
        return Step("ct-3-6", rule, f"{ACTIONS['ct-3-6']} Then yearly to 5 years, while the solid part is under 6 mm.")
    if lesion.count > 1:
        return Step("ct-3-6", f"{rule} (6 mm or more)")
    return Step("ct-6-12", f"{rule} (6 mm or more)", f"{ACTIONS['ct-6-12']} Then every 2 years to 5 years.")


FLEISCHNER = Guideline(
    "Fleischner 2017",
    "The guideline is the Fleischner Society's (MacMahon et al., Radiology 2017).",
    ACTIONS,
    _scope,
    _rule,
)
