"""A model's validation on an outside cohort, in words and rows."""

from cancerdash.model.external_validation import ExternalValidation
from cancerdash.report.text.answer import signed
from cancerdash.report.text.tables import Rows
from cancerdash.words import count

CALIBRATION = (
    "A slope of 1 and an intercept of 0 are perfect. A slope below 1 means that the probabilities are too extreme; "
    "an intercept above 0, that they are too low."
)


def about_validation(validation: ExternalValidation) -> str:
    outcome = validation.outcome
    name = outcome.ranking_metric
    metric, rows = outcome.metrics[name], count(len(validation.scored), "row")
    return (
        f"On {rows} of “{validation.external.name}”, the {metric.label} is {metric.show_score(validation.scores[name])}"
        f", against {metric.show(validation.model.scores[name].value)} in development and 0.5 for guessing."
    )


def validation_scores(validation: ExternalValidation) -> Rows:
    outcome, baseline = validation.outcome, validation.outcome.baseline()
    return [
        {
            "Metric": metric.label,
            "This cohort": metric.show_score(validation.scores[name]),
            "In development": metric.show_score(validation.model.scores[name]),
            "Baseline": metric.show(baseline[name]) if name in baseline else "",
        }
        for name, metric in {name: outcome.metrics[name] for name in (*outcome.headline, *outcome.metrics)}.items()
    ]


def calibration(validation: ExternalValidation) -> Rows:
    return [
        {
            "Probability of": label,
            "Slope": signed(slope, digits=2).replace("+", ""),
            "Intercept": signed(shift, digits=2),
        }
        for label, (slope, shift) in validation.calibration.items()
    ]


def subgroups(validation: ExternalValidation, column: str) -> Rows:
    shown = {name: validation.outcome.metrics[name] for name in validation.outcome.headline}
    return [
        {"Subgroup": each.label, "Rows": f"{each.rows:,}"}
        | {m.label: m.show_score(each.scores[name]) if each.scores else "–" for name, m in shown.items()}
        for each in validation.subgroups(column)
    ]


def shifts(validation: ExternalValidation) -> Rows:
    return [
        {"Column": name, "Shift, in standard deviations": f"{shift:+.2f}".replace("-", "−")}
        for name, shift in validation.shifts.items()
    ]
