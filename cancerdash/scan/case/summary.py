"""A case in words, to copy into a report, and as the command's JSON."""

from typing import Any

from cancerdash.scan.case.case import Case
from cancerdash.scan.case.change import Pairing
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.case.terms import PART_SOLID
from cancerdash.scan.spot import AN_AID, MEANING, MODEL_VERSION, NOT_A_DEVICE, Spot, percent
from cancerdash.scan.volume import Volume
from cancerdash.words import count

UNCONFIRMED = "Unconfirmed: no clinician has reviewed these marks."


def whereabouts(volume: Volume, spot: Spot) -> str:
    """Such as `right lung, slice 16`. It is empty for a picture."""
    parts = [f"{spot.side} lung" if spot.side else "", f"slice {spot.place.slice + 1}" if len(volume.hu) > 1 else ""]
    return ", ".join(filter(None, parts))


def facts(nodule: Nodule) -> dict[str, str]:
    """What is known of a nodule, and whose word each reading is."""
    spot, found = nodule.spot, nodule.found
    by_hand = " by hand" if spot.by_hand else ""
    known = {"Diameters": f"{spot.long_mm:.1f} × {spot.short_mm:.1f} mm{by_hand}, mean {spot.diameter_mm:.1f}"}
    if spot.volume_mm3:
        known["Volume"] = f"{spot.volume_mm3:,.0f} mm³"
    if spot.type:
        known["Type"] = _attributed(nodule.answers.get("type"), found.type)
    if spot.type == PART_SOLID and spot.solid_mm is not None:
        known["Solid part"] = f"{spot.solid_mm:.1f} mm" + (" by hand" if "solid_mm" in nodule.sizes else "")
    seen = {True: "seen", False: "not seen", None: None}
    if spot.spiculated is not None:
        known["Spiculation"] = _attributed(seen[nodule.answers.get("spiculated")], seen[found.spiculated])
    if spot.calcified is not None:
        known["Calcification"] = _attributed(None, seen[spot.calcified])
    return known


def _attributed(answer: str | None, reading: str | None) -> str:
    if answer is None:
        return f"{reading} (model)"
    return f"{answer} (clinician)" if reading in (None, answer) else f"{answer} (clinician; model: {reading})"


def own_cautions(case: Case, nodule: Nodule) -> list[str]:
    """Less those about the whole scan."""
    cautions = [caution for caution in nodule.spot.cautions if caution not in case.volume.cautions]
    long_mm, short_mm = nodule.size("long_mm"), nodule.size("short_mm")
    if long_mm and short_mm and long_mm < short_mm:
        cautions.append("The long diameter was given as less than the short one. Check them.")
    return cautions


def about_lost(case: Case, spot: Spot, pairing: Pairing) -> str:
    assert case.comparison
    was = f"A spot of {spot.diameter_mm:.1f} mm in the earlier scan ({whereabouts(case.comparison.earlier, spot)})"
    return f"{was} could not be followed: {pairing.unknown}." if pairing.unknown else f"{was} is no longer seen."


def about_comparison(case: Case) -> str:
    if not case.comparison:
        return ""
    days = case.comparison.days
    return f"Compared with a scan {count(days, 'day')} earlier." if days else "Compared with an undated earlier scan."


def report_text(case: Case) -> str:
    """A few lines, about the accepted nodules alone."""
    lines = [about_comparison(case)]
    for number, nodule in case.counted.items():
        spot, change = nodule.spot, case.change(nodule)
        title = ", ".join(filter(None, ["Mass" if spot.is_mass else "Nodule", whereabouts(case.volume, spot)]))
        known = "; ".join(f"{name.lower()} {value}" for name, value in facts(nodule).items())
        risks = [f"{risk.model} {percent(risk.probability)}." for risk in case.risks(nodule) if risk.probability]
        lines.append(" ".join([f"{number}. {title}: {known}.", *([change.sentence] if change else []), *risks]))
    if waiting := sum(nodule.is_measured for nodule in case.nodules) - len(case.counted):
        lines.append(f"Not yet reviewed, and left out: {count(waiting, 'suggestion')}.")
    if not case.counted:
        lines.append("No nodule has been accepted. That does not show that the scan is clear.")
    lines += [f"Unconfirmed: {about_lost(case, *lost)}" for lost in case.lost]
    if follow_up := case.follow_up:
        lines.append(f"{follow_up.guideline.label}: {follow_up.advice}" if follow_up.code else follow_up.advice)
    return "\n".join(filter(None, [*lines, *case.cautions, NOT_A_DEVICE]))


def describe(case: Case) -> dict[str, Any]:
    """Plain data, under the keys that docs/scans.md lists."""
    label, *others = case.series or ("",)
    questions = [question.model_dump(include={"about", "message", "option"}) for question in case.volume.questions]
    described: dict[str, Any] = {
        "nodules": [describe_nodule(case, nodule) for nodule in case.nodules],
        "doubtful": [nodule.spot.describe(case.volume) for nodule in case.doubtful],
        "series": label,
        "other_series": others,
        "cautions": case.cautions,
        "questions": questions,
    }
    if comparison := case.comparison:
        lost = [
            spot.describe(comparison.earlier)
            | {"status": "unknown" if pairing.unknown else "gone", "summary": about_lost(case, spot, pairing)}
            for spot, pairing in case.lost
        ]
        described["prior"] = {"days": comparison.days, "aligned": comparison.alignment is not None, "nodules": lost}
        if not comparison.days:
            message = "The scans' dates do not give the days between them, so there is no doubling time."
            questions.append({"about": "days", "message": message, "option": "days"})
    if follow_up := case.follow_up:
        described["follow_up"] = {
            "guideline": case.guideline,
            "code": follow_up.code,
            "advice": follow_up.advice if case.is_reviewed else f"{follow_up.advice} {UNCONFIRMED}",
            "confirmed": case.is_reviewed,
            **{name: getattr(follow_up, name) for name in ("nodule", "rule", "needs", "provided", "credit")},
        }
        if follow_up.needs:
            questions.append({"about": "patient", "message": follow_up.action, "option": "patient"})
    notes = [AN_AID] if case.is_searched else []
    return described | {"notes": [*notes, MEANING, NOT_A_DEVICE], "model_version": MODEL_VERSION}


def describe_nodule(case: Case, nodule: Nodule) -> dict[str, Any]:
    described = nodule.spot.describe(case.volume)
    if not nodule.is_measured:
        return described
    if not case.volume.scale_known:
        described["volume_mm3"] = None
    described |= {risk.model.lower(): risk.probability for risk in case.risks(nodule) if risk.probability}
    if case.comparison and (change := case.change(nodule)):
        names = ("status", "volume_percent", "diameter_mm", "doubling_days")
        described["change"] = {name: getattr(change, name) for name in names} | {
            "summary": change.sentence,
            "prior": change.before.describe(case.comparison.earlier) if change.before else None,
        }
    return described
