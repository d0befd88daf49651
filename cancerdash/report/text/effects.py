"""Odds and hazard ratios as tables and sentences, for the screen, the report and the terminal alike."""

import numpy as np

from cancerdash.metrics.survival.proportionality import Drift
from cancerdash.report.text.tables import TitledTable
from cancerdash.study.effects import Effects
from cancerdash.study.effects.contrasts import Contrast
from cancerdash.study.effects.fit import Estimate
from cancerdash.words import count, quoted

NONE = "–"


def tables(effects: Effects) -> list[TitledTable]:
    """The ratios and, for a time to an event, the check of proportional hazards. Empty where there are no ratios."""
    if not effects.contrasts:
        return []
    return [ratios(effects), *([proportional_hazards(effects)] if effects.drift else [])]


def title(effects: Effects) -> str:
    outcome = effects.cohort.outcome
    return f"{outcome.ratio_name.capitalize()}s for {outcome.subject}"


def ratios(effects: Effects, alone: bool = True) -> TitledTable:
    """Without `alone` it takes one regression, and not one more for each column."""
    rows = []
    for contrast, adjusted in effects.adjusted.items():
        row = {"Column": contrast.column, "Contrast": str(contrast)}
        if alone:
            row |= {"Alone": _ratio(effects.alone[contrast]), "p alone": p_text(effects.alone[contrast].p)}
        rows.append(row | {"Adjusted": _ratio(adjusted), "p adjusted": p_text(adjusted.p)})
    said = [
        f"Above 1, {effects.cohort.outcome.ratio_meaning}. Brackets hold 95% intervals. Ratios do not show causes.",
        *_rows_used(effects),
        *(_reasons("ratio alone", effects.alone) if alone else ()),
        *_reasons("adjusted ratio", effects.adjusted),
        *effects.notes,
    ]
    return TitledTable(rows, title(effects), " ".join(said))


def proportional_hazards(effects: Effects) -> TitledTable:
    columns = [name for name in effects.drift if name]
    rows = [
        {
            "Column": name or "All together",
            "χ²": f"{drift.chi2:.2f}",
            "df": str(drift.freedom),
            "p": p_text(drift.p),
            "Its ratio over time": _change(drift, 0.05 / len(columns) if name else 0.05),
        }
        for name, drift in effects.drift.items()
    ]
    note = (
        "An adjusted ratio is taken to be the same at all times. This tests that on Schoenfeld's residuals. A column's "
        f"change is named where p is below 0.05 / {len(columns)}; its ratio is then an average over the follow-up."
    )
    if effects.joint and effects.joint.repeats_patients:
        note += " The test takes a patient's rows as independent, so its p-values run small."
    return TitledTable(rows, "Check of proportional hazards", note)


def methods_sentence(effects: Effects) -> str:
    """How the ratios were made. Empty where there are none."""
    if not effects.contrasts:
        return ""
    repeated = len(np.unique(effects.cohort.groups)) < len(effects.cohort)
    variance = " and a sandwich variance over patients" if repeated else ""
    adjusted = " and adjusted for the others" if effects.are_adjusted else ""
    checked = " Proportional hazards were checked by Grambsch and Therneau's test." if effects.drift else ""
    return (
        f"{effects.cohort.outcome.ratio_name.capitalize()}s came from unpenalised regressions on the rows without a "
        f"gap in their columns, for each column alone{adjusted}, with Wald "
        f"intervals{variance}.{checked}"
    )


def p_text(p: float) -> str:
    if np.isnan(p):
        return NONE
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _ratio(estimate: Estimate) -> str:
    if estimate.why:
        return NONE
    value, low, high = (_figures(each) for each in (estimate.ratio.value, estimate.ratio.low, estimate.ratio.high))
    return f"{value} ({low} to {high})"


def _figures(ratio: float) -> str:
    return f"{ratio:#.3g}".rstrip(".") if ratio < 999 or ratio > 1e6 else f"{ratio:,.0f}"


def _rows_used(effects: Effects) -> list[str]:
    joint, rows = effects.joint, len(effects.cohort)
    if not joint or not effects.are_adjusted:
        return []
    used = f"the {len(joint.rows):,} of {count(rows, 'row')} that have no gap" if len(joint.rows) < rows else "all rows"
    repeats = " Intervals allow for a patient's repeated rows." if joint.repeats_patients else ""
    return [f"Adjusted ratios hold the other columns fixed, and use {used}.{repeats}"]


def _reasons(what: str, estimates: dict[Contrast, Estimate]) -> list[str]:
    lacking: dict[str, list[str]] = {}
    for contrast, estimate in estimates.items():
        if estimate.why:
            name = f"{contrast.column} = {contrast.level}" if contrast.levels else contrast.column
            lacking.setdefault(estimate.why, []).append(name)
    return [
        f"There is no {what}{f' for {quoted(names)}' if len(names) < len(estimates) else ''}, since {why}."
        for why, names in lacking.items()
    ]


def _change(drift: Drift, level: float) -> str:
    if drift.p >= level:
        return "No clear change"
    if drift.freedom > 1:
        return "Changes"
    return "Rises" if drift.trend[0] > 0 else "Falls"
