"""A model's validation on an outside cohort, in words and rows."""

from cancerdash.model.external_validation import ExternalValidation
from cancerdash.report.text.tables import NONE, Rows, with_interval
from cancerdash.words import count

MOST_FAILURES = 3  # in the headline
CALIBRATION = (
    "A slope of 1 and an intercept of 0 are perfect. A slope below 1 means that the probabilities are too extreme; "
    "an intercept above 0, that they are too low."
)


def about_validation(validation: ExternalValidation) -> str:
    """The headline. A good ranking never stands alone where the calls or the probabilities have failed."""
    name = validation.outcome.ranking_metric
    metric, external = validation.outcome.metrics[name], validation.external
    whom = f"{count(len(external.rows), validation.model.input.noun)} of “{external.name}”"
    if validation.refused:
        whom = f"the {len(validation.scored):,} of {whom} that the model did not refuse"
    development = validation.development.get(name)
    against = f"{metric.show(development.value)} in development and 0.5" if development else "0.5"
    headline = (
        f"On {whom}, the {metric.label} is {metric.show_score(validation.scores[name])}, "
        f"against {against} for guessing."
    )
    return " ".join([headline, *validation.failures[:MOST_FAILURES]])


def about_scores(validation: ExternalValidation) -> str:
    """A line on how to read `validation_scores`."""
    said = "Brackets hold 95% intervals."
    if horizon := validation.external.truth.horizon:
        ranking = validation.outcome.metrics[validation.outcome.ranking_metric].label
        said += f" The {ranking} is of the whole follow-up. The other scores are up to {horizon}, in every column."
    return said


def validation_scores(validation: ExternalValidation) -> Rows:
    outcome, development, baseline = validation.outcome, validation.development, validation.outcome.baseline()
    rows = []
    for name in dict.fromkeys((*outcome.headline, *outcome.metrics)):
        metric = outcome.metrics[name]
        row = {"Metric": metric.label, "This cohort": metric.show_score(validation.scores[name])}
        if development:
            row["In development"] = metric.show_score(development[name]) if name in development else NONE
        rows.append(row | {"Baseline": metric.show(baseline[name]) if name in baseline else ""})
    return rows


def calibration(validation: ExternalValidation) -> Rows:
    return [
        {
            "Probability of": label,
            "Slope": with_interval(slope, "z.2f"),
            "Intercept": with_interval(shift, "+.2f"),
        }
        for label, (slope, shift) in validation.calibration.items()
    ]


def subgroups(validation: ExternalValidation, column: str) -> Rows:
    shown = {name: validation.outcome.metrics[name] for name in validation.outcome.headline}
    return [
        {"Subgroup": label, "Rows": f"{each.rows:,}"}
        | {m.label: m.show_score(each.scores[name]) if each.scores else NONE for name, m in shown.items()}
        for label, each in validation.subgroups(column).items()
    ]


def shifts(validation: ExternalValidation) -> Rows:
    return [
        {"Column": name, "Shift, in standard deviations": f"{shift:+.2f}".replace("-", "−")}
        for name, shift in validation.shifts.items()
    ]
