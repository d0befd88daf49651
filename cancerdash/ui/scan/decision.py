"""The guideline's next step, the Brock and Mayo probabilities, and the one form that they share."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from cancerdash.report.documents.scan import exported
from cancerdash.scan.case import risk, summary
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.guidelines import GUIDELINES
from cancerdash.scan.case.guidelines.guideline import FollowUp
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.case.seg import outlined
from cancerdash.scan.case.terms import LABELS, NoduleTerms, PatientTerms, Terms, checked, choices_of
from cancerdash.scan.spot import percent
from cancerdash.ui.scan.visit import Visit, acting
from cancerdash.ui.widgets import download, fields
from cancerdash.ui.widgets.elements import plain, telling_errors

RISK_TERMS = {*risk.BROCK_TERMS, *risk.MAYO_TERMS, *risk.LIMITS}


def decision(visit: Visit) -> None:
    case, nodule, follow_up = visit.case, visit.selected, visit.case.follow_up
    is_scored = bool(nodule and nodule.is_measured and nodule in case.nodules and not nodule.spot.is_mass)
    step, probabilities = st.columns([6, 5], gap="medium")
    with step, st.container(border=True, height="stretch", key="next-step"):
        _next_step(visit, follow_up)
    if nodule and is_scored:
        with probabilities, st.container(border=True, height="stretch"):
            _probabilities(case, nodule)
    asked = follow_up.asked if follow_up else {}
    for_risk = RISK_TERMS if is_scored else set()
    patient, this = st.columns([6, 5], gap="medium")
    with patient:
        names = for_risk.union(*asked.values(), case.patient) & set(PatientTerms.model_fields)
        _questions(visit, "The patient", names, case.patient, visit.key)
    if nodule and nodule.is_measured and nodule in case.nodules:
        with this:
            number = case.nodules.index(nodule) + 1
            names = for_risk.union(asked.get(number, ()), nodule.answers) & set(NoduleTerms.model_fields)
            _questions(visit, f"Nodule {number}", names, nodule.answers, nodule.key)
            if is_scored:
                _offer_reading(nodule)


def _next_step(visit: Visit, follow_up: FollowUp | None) -> None:
    st.subheader("Next step", anchor=False)
    fields.bound(
        st.segmented_control,
        "Guideline",
        visit.case.guideline,
        acting(visit, lambda current, name: setattr(current.case, "guideline", name)),
        options=list(GUIDELINES),
        format_func=lambda name: GUIDELINES[name].label,
        label_visibility="collapsed",
    )
    if follow_up is None:
        st.caption("Fleischner is for nodules found by chance, Lung-RADS for screening, and BTS for either.")
        return
    st.markdown(f"**{plain(follow_up.action)}**" if follow_up.code else plain(follow_up.action))
    st.markdown(plain(f"{follow_up.basis} {follow_up.conditions}"))
    st.caption(plain(f"Only the nodules that you accept count. {follow_up.credit}"))


def _probabilities(case: Case, nodule: Nodule) -> None:
    st.subheader("Probability of cancer", anchor=False)
    for place, each in zip(st.columns(2), case.risks(nodule), strict=True):
        place.metric(each.model, None if each.probability is None else percent(each.probability))
        place.caption(each.note)


def _questions(visit: Visit, title: str, names: Collection[str], answers: dict[str, Any], owner: str) -> None:
    def answer(_: Visit, name: str, value: Any) -> None:
        answers.pop(name, None)  # first, so that a value that is refused does not leave the last one standing
        if value is not None:
            answers.update(checked({name: value}))

    if names:
        st.markdown(f"**{title}**")
    with st.container(horizontal=True, gap="medium"):
        for name in (name for name in LABELS if name in names):
            widget, look = _widget(name)
            look |= {"key": f"{name} {owner}", "optional": True, "help": Terms.model_fields[name].description}
            fields.bound(widget, LABELS[name], answers.get(name), acting(visit, answer, name), **look)


def _widget(name: str) -> tuple[Any, dict[str, Any]]:
    choices = choices_of(name)
    if not choices:
        return st.number_input, {"step": 0.01 if name in ("brock", "mayo") else 1, "width": 160}
    if name == "earlier_cancer":
        return st.selectbox, {"options": choices, "placeholder": "Choose", "width": 290}
    words = {True: "Yes", False: "No"}
    return st.segmented_control, {"options": choices, "format_func": lambda choice: words.get(choice, choice)}


def _offer_reading(nodule: Nodule) -> None:
    found = nodule.found
    if found.type and not {"type", "spiculated"} & set(nodule.answers):
        label = f"Confirm the model's reading: {found.type}, {'' if found.spiculated else 'not '}spiculated"
        reading = {"type": found.type, "spiculated": bool(found.spiculated)}
        st.button(label, f"confirm {nodule.key}", on_click=nodule.answers.update, args=(reading,))


def print_button(case: Case) -> None:
    download.button("Page to print", "nodule-report.html", lambda: exported(case, ".html"), icon=":material/print:")


def report(case: Case) -> None:
    st.subheader("Report", anchor=False)
    st.code(summary.report_text(case), language=None, wrap_lines=True)
    with st.container(horizontal=True), telling_errors():
        about = "Your marks and answers, without pixels or identifiers. Upload it with the scan to go on."
        download.button("Case file", "case.json", lambda: exported(case, ".json"), help=about)
        if case.volume.frames:
            label, about = "Outlines as DICOM SEG (names the patient)", "Of the nodules that you have accepted."
            download.button(label, "seg.dcm", lambda: exported(case, ".dcm"), help=about, disabled=not outlined(case))
