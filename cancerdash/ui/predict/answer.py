"""One patient's answer, and the settings that it depends on."""

from typing import NamedTuple

import streamlit as st

from cancerdash.model.model import Model
from cancerdash.model.predict import NOTICE, Prediction
from cancerdash.outcomes.estimand import CONFIDENCES
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts import reasons
from cancerdash.report.text import answer
from cancerdash.ui.recurrence import patient_outlook
from cancerdash.ui.widgets import download, elements

REASONS_SHOWN = 8


class Settings(NamedTuple):
    prevalence: float | None = None
    confidence: float = 0.9


def settings(model: Model, key: str) -> Settings:
    if not model.conformal_cutoffs.size:
        return Settings()
    typed, estimand = None, model.estimand
    with st.popover("Prevalence and confidence", icon=":material/tune:"):
        if estimand.takes_prevalence:
            typed = st.number_input(
                f"Share of your patients who are “{elements.plain(estimand.labels[1])}” (%)",
                *(0.01, 99.99, None, 1.0),
                placeholder=f"{estimand.shares[1] * 100:.3g}, as in training",
                key=f"prevalence {key}",
            )
        confidence = st.segmented_control(
            "Say “uncertain” below this confidence",
            CONFIDENCES,
            default=Settings().confidence,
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
    uncertain = ":orange[:material/help:] " * prediction.uncertain
    st.markdown(uncertain + elements.plain(answer.in_context(prediction)))
    if prediction.cautions:
        st.warning("\n\n".join(map(elements.plain, prediction.cautions)), icon=":material/warning:")
    st.caption(NOTICE)
    if len(model.estimand.labels) > 2:
        elements.table(answer.by_answer(prediction), "Probabilities")
    if why := prediction.reasons:
        elements.chart(
            reasons.one_patient(why.leading(REASONS_SHOWN)), "Reasons", answer.about_reasons(why), f"reasons {key}"
        )
    else:
        st.image(answer.picture(prediction), width=360, alt="The image, as the model got it")
        st.caption("This model has no network, so it has no Grad-CAM." if prediction.heat is None else answer.GRAD_CAM)
    download.button("A page to print", "prediction.html", lambda: _page(prediction), icon=":material/print:", key=key)


def outlook(prediction: Prediction, key: str) -> None:
    """For a time to an event, the patient's curve and her chances by year."""
    if isinstance(outcome := prediction.batch.model.outcome, TimeToEvent) and not prediction.refused:
        patient_outlook(outcome, prediction.batch.raw[prediction.row], key)


def _page(prediction: Prediction) -> str:
    from cancerdash.report.documents.pages import patient_page

    return patient_page(prediction)
