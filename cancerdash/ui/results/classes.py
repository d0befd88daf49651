"""How well the classes were told apart."""

from typing import Any, cast

import streamlit as st

from cancerdash.arrays import Array
from cancerdash.metrics.classification import METRICS, at_threshold
from cancerdash.outcomes.classes import Classes
from cancerdash.report.charts import classes as charts
from cancerdash.report.charts.style import pens
from cancerdash.report.text import tables
from cancerdash.report.text.outcomes import wording_of
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.widgets import blocks, elements, fields
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder

UNIT_RANGE: dict[str, Any] = {"min_value": 0.0, "max_value": 1.0, "step": 0.01}
PERCENT_RANGE: dict[str, Any] = {"min_value": 0.01, "max_value": 99.99, "step": 1.0}
AT_THRESHOLD = {
    "sensitivity": ("Sensitivity", "Of those who have it, the share that is found."),
    "specificity": ("Specificity", "Of those who do not have it, the share that is cleared."),
    "ppv": ("PPV", "Of those called positive, the share who have it."),
    "npv": ("NPV", "Of those called negative, the share who do not."),
}


def _held_out(study: Study, name: str) -> tuple[Classes, Array]:
    """The outcome of the rows that were held out, and the model's predictions for them."""
    rows, predictions = study.once_each(name)
    return cast(Classes, study.cohort.outcome.take(rows)), predictions


def _lines(study: Study, name: str) -> list[charts.Line]:
    return charts.lines_of(*_held_out(study, name), study.labels[name], pens(study.recipe.contenders)[name])


def _note_repeats(study: Study) -> None:
    if len(study.repeats(study.best)) > 1:
        st.caption("In the charts each row counts once, by its first held-out prediction.")


def overview(study: Study, stored: StudyFolder) -> None:
    labels = study.cohort.outcome.estimand.labels
    names = study.ranked if len(labels) == 2 else [chosen_model(study, stored)]
    lines = [line for name in names for line in _lines(study, name)]
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(*charts.roc(lines, labels), key="roc")
    with right:
        elements.chart(*charts.precision_recall(lines))
    _note_repeats(study)
    blocks.table(tables.leaderboard_table(study))


def errors(study: Study, stored: StudyFolder) -> None:
    name = chosen_model(study, stored)
    outcome, predictions = _held_out(study, name)
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(*charts.confusion_matrix(outcome.y, predictions["called"], outcome.labels))
        st.caption(elements.plain(wording_of(study.cohort.outcome).calls()))
    with right:
        elements.chart(*charts.calibration(_lines(study, name)))
    _note_repeats(study)


def threshold(study: Study, stored: StudyFolder) -> None:
    st.markdown(
        ":orange-badge[Exploratory] A threshold picked on these results will do a little worse on new patients."
    )
    outcome, predictions = _held_out(study, chosen_model(study, stored))
    label = elements.plain(outcome.labels[1])
    left, right = st.columns(2, gap="large")
    with left:
        own = round(float(study.cohort.outcome.estimand.thresholds[1]), 2)
        cut = fields.kept(
            st.slider,
            f"Call it “{label}” from a probability of",
            own,
            key=f"threshold {stored.path.name}",
            **UNIT_RANGE,
        )
        # The study's own threshold is seldom a round number, and differs a little from fold to fold.
        called = predictions["called"] if cut == own else (predictions["probability"][:, 1] >= cut).astype(int)
        typed = fields.kept(
            st.number_input,
            "Prevalence where it will be used (%)",
            None,
            key=f"prevalence {stored.path.name}",
            placeholder="As in this cohort",
            **PERCENT_RANGE,
        )
        prevalence = typed / 100 if typed else float(outcome.y.mean())
        rates = at_threshold(outcome.y == 1, called, 1, prevalence)
        for place, (key, (title, about)) in zip(elements.two_columns(), AT_THRESHOLD.items(), strict=False):
            place.metric(title, METRICS["accuracy"].show(rates[key]), help=about)
        st.caption(f"PPV and NPV assume that {prevalence:.1%} of {study.cohort.input.subjects} are “{label}”.")
    with right:
        note = "These are the study's own calls, at its exact thresholds." if cut == own else ""
        matrix = charts.confusion_matrix(outcome.y, called, outcome.labels)
        elements.chart(matrix.figure, "Confusion matrix at this threshold", note)


VIEWS = [
    View(10, "Overview", overview, outcome=Classes),
    View(20, "Confusion and calibration", errors, outcome=Classes),
    View(30, "Threshold", threshold, lambda study: len(study.cohort.outcome.estimand.labels) == 2, outcome=Classes),
]
