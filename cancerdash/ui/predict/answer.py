"""One patient's answer, and the settings that it depends on."""

from typing import NamedTuple

import streamlit as st

from cancerdash.model.model import Model
from cancerdash.model.predict import NOTICE, Prediction
from cancerdash.outcomes.estimand import CONFIDENCES
from cancerdash.report.charts import reasons
from cancerdash.report.charts.images import explained_picture
from cancerdash.report.text import answer
from cancerdash.ui.recurrence.patient import patient_outlook
from cancerdash.ui.recurrence.source import as_time_to_event
from cancerdash.ui.widgets import download, elements, fields

REASONS_SHOWN = 8


class Settings(NamedTuple):
    prevalence: float | None = None
    confidence: float = 0.9


def settings(model: Model) -> Settings:
    """They are kept for the outcome, whichever model predicts it."""
    if not model.conformal_cutoffs.size:
        return Settings()
    typed, estimand = None, model.estimand
    with st.popover("Prevalence and confidence", icon=":material/tune:", key="prevalence and confidence"):
        if estimand.takes_prevalence:
            typed = fields.kept(
                st.number_input,
                f"Share of your patients who are “{elements.plain(estimand.labels[1])}” (%)",
                None,
                key=f"prevalence {model.outcome.name} {estimand.labels[1]}",
                min_value=0.01,
                max_value=99.99,
                step=1.0,
                placeholder=f"{estimand.shares[1] * 100:.3g}, as in training",
            )
        confidence = fields.kept(
            st.segmented_control,
            "Say “uncertain” below this confidence",
            Settings().confidence,
            options=CONFIDENCES,
            required=True,
            format_func="{:.0%}".format,
        )
    return Settings(typed and typed / 100, confidence)


def show(prediction: Prediction, key: str) -> None:
    if prediction.refused:
        st.warning(f"**No prediction.** {elements.plain(prediction.refused)}", icon=":material/block:")
        return
    model = prediction.batch.model
    st.subheader(elements.plain(answer.in_words(prediction)), anchor=False)
    icon = ":orange[:material/help:] " if prediction.uncertain else ""
    st.markdown(icon + elements.plain(answer.in_context(prediction)))
    elements.warnings(prediction.cautions)
    st.caption(NOTICE)
    if len(model.estimand.labels) > 2:
        elements.table(answer.by_answer(prediction), "Probabilities")
    if why := prediction.reasons:
        elements.chart(
            reasons.one_patient(why.leading(REASONS_SHOWN)), "Reasons", answer.about_reasons(why), f"reasons {key}"
        )
    else:
        st.image(explained_picture(prediction), width=360, alt="The image, as the model got it")
        st.caption("This model has no network, so it has no Grad-CAM." if prediction.heat is None else answer.GRAD_CAM)
    download.button("A page to print", "prediction.html", lambda: _page(prediction), icon=":material/print:", key=key)


def outlook(prediction: Prediction, key: str) -> None:
    """For a time to an event, the patient's curve and her chances by year."""
    if (outcome := as_time_to_event(prediction.batch.model.outcome)) and not prediction.refused:
        patient_outlook(outcome, prediction.batch.raw[prediction.row], key)


def _page(prediction: Prediction) -> str:
    from cancerdash.report.documents.patient import patient_page

    return patient_page(prediction)
