"""How well the classes were told apart."""

import streamlit as st

from cancerdash.metrics.classification import METRICS, at_threshold
from cancerdash.outcomes.classes import Classes
from cancerdash.report.charts import classes as charts
from cancerdash.report.charts.style import Pen, colour, pens
from cancerdash.report.text import tables
from cancerdash.study.study import Study
from cancerdash.ui.results import View, chosen_model
from cancerdash.ui.widgets import elements
from cancerdash.workspace.folder import StudyFolder

AT_THRESHOLD = {
    "sensitivity": ("Sensitivity", "Of those who have it, the share that is found."),
    "specificity": ("Specificity", "Of those who do not have it, the share that is cleared."),
    "ppv": ("PPV", "Of those called positive, the share who have it."),
    "npv": ("NPV", "Of those called negative, the share who do not."),
}


def _classes(study: Study) -> Classes:
    assert isinstance(study.cohort.outcome, Classes)
    return study.cohort.outcome


def _lines(study: Study, name: str) -> list[charts.Line]:
    """Of two classes, the model's line; of more, a line for each class against the rest."""
    outcome, (rows, predictions) = _classes(study), study.once_each(name)
    truth, probability = outcome.y[rows], predictions["probability"]
    if len(outcome.labels) == 2:
        return [charts.Line(study.labels[name], pens(study.recipe.contenders)[name], truth == 1, probability[:, 1])]
    return [charts.Line(label, Pen(colour(c)), truth == c, probability[:, c]) for c, label in enumerate(outcome.labels)]


def _once(study: Study) -> str:
    return " Each row counts once, by its first held-out prediction." * (study.recipe.repeats > 1)


def overview(study: Study, stored: StudyFolder) -> None:
    labels = _classes(study).labels
    two = len(labels) == 2
    names = study.ranked if two else [chosen_model(study, stored)]
    lines = [line for name in names for line in _lines(study, name)]
    subject = f"for “{labels[1]}”" if two else "for each class against the rest"
    left, right = st.columns(2, gap="large")
    with left:
        note = "The nearer the top left corner, the better. The dotted line is guessing."
        elements.chart(charts.roc(lines), f"ROC curve {subject}", note + _once(study), key="roc")
    with right:
        note = "How many of those called positive truly are, as more and more are found."
        elements.chart(charts.precision_recall(lines), "Precision against recall", note)
    elements.table(tables.leaderboard(study), "Leaderboard")


def errors(study: Study, stored: StudyFolder) -> None:
    name, outcome = chosen_model(study, stored), _classes(study)
    rows, predictions = study.once_each(name)
    rule = (
        "The classes are uneven, so each is called when its probability most exceeds its share of the training rows."
        if outcome.uneven
        else "The class called is the likeliest."
    )
    left, right = st.columns(2, gap="large")
    with left:
        figure = charts.confusion_matrix(outcome.y[rows], predictions["called"], outcome.labels)
        elements.chart(figure, "Confusion matrix", rule + _once(study))
    with right:
        note = "On the dotted line, a probability of 70% comes true for 70% of the rows that get it."
        elements.chart(charts.calibration(_lines(study, name)), "Calibration", note)


def threshold(study: Study, stored: StudyFolder) -> None:
    st.markdown(
        ":orange-badge[Exploratory] A threshold picked on these results will do a little worse on new patients."
    )
    outcome, (line,) = _classes(study), _lines(study, chosen_model(study, stored))
    label = elements.plain(outcome.labels[1])
    left, right = st.columns(2, gap="large")
    with left:
        start = round(float(outcome.thresholds[1]), 2)
        cut = st.slider(f"Call it “{label}” from a probability of", 0.0, 1.0, start, 0.01)
        typed = st.number_input(
            "Prevalence where it will be used (%)", 0.01, 99.99, None, 1.0, placeholder="As in this cohort"
        )
        prevalence = typed / 100 if typed else float(line.positive.mean())
        rates = at_threshold(line.positive, line.probability, cut, prevalence)
        for place, (key, (title, about)) in zip(elements.two_columns(), AT_THRESHOLD.items(), strict=False):
            place.metric(title, METRICS["accuracy"].show(rates[key]), help=about)
        st.caption(f"PPV and NPV assume that {prevalence:.1%} of patients are “{label}”.")
    with right:
        figure = charts.confusion_matrix(
            line.positive.astype(int), (line.probability >= cut).astype(int), outcome.labels
        )
        elements.chart(figure, "Confusion matrix at this threshold")


VIEWS = [
    View(10, "Overview", overview, lambda study: isinstance(study.cohort.outcome, Classes)),
    View(20, "Confusion and calibration", errors, lambda study: isinstance(study.cohort.outcome, Classes)),
    View(30, "Threshold", threshold, lambda study: len(getattr(study.cohort.outcome, "labels", ())) == 2),
]
