"""A study of images: its worst mistakes and where it looked, what tuning changed, and what look-alikes are worth."""

import streamlit as st

from cancerdash.arrays import Array
from cancerdash.data.inputs import ImageInput
from cancerdash.model.model import Model
from cancerdash.report.charts import images as pictures
from cancerdash.report.charts.scores import grouped_bars
from cancerdash.study.analyses.random_split import random_split_scores
from cancerdash.study.study import Study
from cancerdash.ui.data import images
from cancerdash.ui.results import View
from cancerdash.ui.widgets import elements
from cancerdash.ui.widgets.analysis import on_request
from cancerdash.ui.widgets.models import chosen_model, of_study
from cancerdash.workspace.folder import StudyFolder

MOST_SHOWN, WIDTH, HEAT_WIDTH = 8, 216, 160
EXAMPLES_A_CLASS = 3


def mistakes(study: Study, stored: StudyFolder) -> None:
    cohort, labels = study.cohort, study.cohort.outcome.estimand.labels
    worst = pictures.confident_mistakes(study, chosen_model(study, stored))[:MOST_SHOWN]
    if not worst:
        st.markdown("It made no mistake on held-out images.")
        return
    st.markdown("The held-out images that it was surest of, and got wrong. Some may be wrongly labelled.")
    with st.container(horizontal=True):
        for row, called, probability in worst:
            with st.container(width=WIDTH, gap="xsmall"):
                images.gallery([(pictures.png(cohort.values[row]), "")], WIDTH)
                truth, call = (elements.plain(labels[number]) for number in (cohort.outcome.y[row], called))
                sureness = "over 99%" if probability > 0.99 else f"{probability:.0%}"
                st.markdown(f"Is **{truth}**  \nCalled {call}, at {sureness}")
                st.caption(elements.plain(cohort.ids[row] if cohort.ids else f"Image {row + 1}"))


@st.cache_data(scope="session", max_entries=4, show_spinner="Working out where it looks…")
def _heat(key: str, _model: Model, _images: Array, classes: tuple[int, ...]) -> Array | None:
    """A model is always shown on the same images, so its key stands for them in the cache."""
    from cancerdash.methods.vision.gradcam import grad_cam

    return grad_cam(_model.steps, _model.estimator, _images, classes)


def where_it_looks(study: Study, stored: StudyFolder) -> None:
    cohort, labels, y = study.cohort, study.cohort.outcome.estimand.labels, study.cohort.outcome.y
    name = chosen_model(study, stored)
    chosen, model = of_study(stored, name), elements.plain(study.labels[name])
    rows = [row for c in range(len(labels)) for row in pictures.spread_over((y == c).nonzero()[0], EXAMPLES_A_CLASS)]
    heat = _heat(chosen.key, chosen.model, cohort.values[rows], tuple(y[rows].tolist()))
    if heat is None:
        st.markdown(f"Grad-CAM needs a network, and {model} was given plain pixels.")
        return
    st.markdown(
        f"Orange marks what speaks for the image's class in {model}. "
        "Where a disease is marked on the border or the background, the model may have found a shortcut."
    )
    for number, label in enumerate(labels):
        st.markdown(f"**{elements.plain(label)}**")
        own = [(cohort.values[row], each) for row, each in zip(rows, heat, strict=True) if y[row] == number]
        shown = [(png, "") for pair in own for png in (pictures.png(pair[0]), pictures.overlay(*pair))]
        images.gallery(shown, HEAT_WIDTH)
    st.caption("From the fit on all images, these included. The map is coarse, and is no outline of a lesion.")


def tuning(study: Study, stored: StudyFolder) -> None:
    metrics = study.cohort.outcome.metrics
    st.markdown("Tuning has helped only where the interval of the change leaves out zero.")
    elements.chart(*grouped_bars(study, pictures.TUNING_METRICS, "Before tuning, and after it in stripes"))
    for metric in pictures.TUNING_METRICS:
        st.markdown(f"**{metrics[metric].label}**")
        elements.table(pictures.before_and_after(study, metric), f"{metrics[metric].label} before and after tuning")


def look_alikes(study: Study, stored: StudyFolder) -> None:
    if claimed := on_request("Show what a random split would claim", stored, random_split_scores):
        accuracy, honest = study.cohort.outcome.metrics["accuracy"], study.summary.models[study.best]["accuracy"]
        st.markdown(
            f"A random split would have claimed **{accuracy.show(claimed['accuracy'])}** "
            f"accuracy for {elements.plain(study.labels[study.best])}. With patients and look-alikes kept together, "
            f"it is **{accuracy.show_score(honest)}**."
        )
    if pictures.alike_groups(study.cohort):
        images.look_alikes(study.cohort)


VIEWS = [
    View(15, "Tuning", tuning, pictures.tuned_pairs, input=ImageInput),
    View(42, "Mistakes", mistakes, input=ImageInput),
    View(44, "Grad-CAM", where_it_looks, input=ImageInput),
    View(
        46,
        "Look-alikes",
        look_alikes,
        lambda study: len(set(study.cohort.groups)) < len(study.cohort),
        input=ImageInput,
    ),
]
