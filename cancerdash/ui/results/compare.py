"""Whether the model is better: than another study, than what the clinic has, than acting on all, than chance."""

from collections.abc import Sequence

import streamlit as st

from cancerdash.metrics.score import Score
from cancerdash.report.charts import performance
from cancerdash.report.charts.style import GREY, Pen, pens
from cancerdash.report.text import comparisons, sentences
from cancerdash.study.analyses.compare import clinic_predictions, compare, paired_difference, same_patients
from cancerdash.study.analyses.permutation import MOST_PERMUTATIONS, permutation_test
from cancerdash.study.intervals import HeldOut
from cancerdash.study.study import Study
from cancerdash.ui import state
from cancerdash.ui.results import View
from cancerdash.ui.widgets import download, elements, studies
from cancerdash.ui.widgets.analysis import on_request
from cancerdash.ui.widgets.model_choice import chosen_model
from cancerdash.workspace.folder import StudyFolder

MOST_CLINIC_COLUMNS, MOST_OFFERED = 10, 2_000
PICKED = "A model that was picked as its study's best looks a little better here than it will on new patients."


def another_study(study: Study, stored: StudyFolder) -> None:
    found = {each.path.name: each for each in state.workspace().studies()[: studies.MOST_LISTED] if each.finished}
    others = [name for name in found if name != stored.path.name] + [stored.path.name] * (len(study.ranked) > 1)
    if not others:
        st.markdown("There is no other study yet. Press **Change and rerun** to try other methods on the same data.")
        return
    found[stored.path.name] = stored
    with st.container(horizontal=True):
        ours = chosen_model(study, stored)
        name = st.selectbox("Against the study", others, format_func=lambda name: studies.title(found[name]), width=440)
        other = state.study(found[name])
        first = int(name == stored.path.name and other.ranked[0] == ours)
        theirs = st.selectbox("And its model", other.ranked, first, other.labels.__getitem__, width=260)
    sides = {
        f"This: {study.labels[ours]}": study.summary.models[ours],
        f"Other: {other.labels[theirs]}": other.summary.models[theirs],
    }
    if caveats := (*study.caveats, *other.caveats):
        st.warning(elements.plain(" ".join(dict.fromkeys(caveats))), icon=":material/warning:")
    if same_patients(study, other):
        difference = compare(other, study, (theirs, ours))
        verdict = comparisons.verdict(
            study.cohort.outcome, difference, study.labels[ours], f"the other's {other.labels[theirs]}"
        )
        lines = (study.once_each(ours), _pen(study, ours)), (other.once_each(theirs), _pen(other, theirs, "dashdot"))
        _paired(study, verdict, sides, difference, lines)
    else:
        st.info("The studies are not of the same patients and outcome, so there is no paired difference.")
        for place, each in zip(st.columns(2, gap="large"), (study, other), strict=True):
            place.markdown(f"**{elements.plain(each.cohort.name)}.** {elements.plain(sentences.answer(each))}")
    st.caption(elements.plain(f"This study: {sentences.pipeline(study)}. The other: {sentences.pipeline(other)}."))


def the_clinic(study: Study, stored: StudyFolder) -> None:
    with st.container(horizontal=True):
        name = chosen_model(study, stored)
        columns = st.multiselect(
            "A score that the clinic uses, or a few columns for a plain model",
            study.cohort.columns.names[:MOST_OFFERED],
            max_selections=MOST_CLINIC_COLUMNS,
            accept_new_options=len(study.cohort.columns) > MOST_OFFERED,
        )
    if not columns:
        st.caption(
            "A new model is worth having only if it beats what is at hand, such as a stage or an age and a size."
        )
        return
    clinic, resampling = clinic_predictions(study, columns), study.resampling
    difference = paired_difference(resampling, clinic, study.repeats(name))
    theirs = f"“{columns[0]}” alone" if len(columns) == 1 else f"a plain model of {len(columns)} columns"
    sides = {study.labels[name]: study.summary.models[name], theirs: resampling.scores(clinic)}
    verdict = comparisons.verdict(study.cohort.outcome, difference, study.labels[name], theirs)
    _paired(study, verdict, sides, difference, [(study.repeats(name)[0], _pen(study, name)), (clinic[0], Pen(GREY))])


def _pen(study: Study, name: str, dash: str = "solid") -> Pen:
    return Pen(pens(study.recipe.contenders)[name].color, dash)


def _paired(
    study: Study,
    verdict: str,
    sides: dict[str, dict[str, Score]],
    difference: dict[str, Score],
    lines: Sequence[tuple[HeldOut, Pen]],
) -> None:
    st.markdown(f"**{elements.plain(verdict)}**")
    elements.table(rows := comparisons.side_by_side(study.cohort.outcome, sides, difference), "Side by side")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Differences are paired by patient, with 95% intervals. {PICKED * (len(study.ranked) > 1)}")
        download.table(rows, "Comparison")
    if _has_two_answers(study):
        held_out, own_pens = (dict(zip(sides, part, strict=True)) for part in zip(*lines, strict=True))
        elements.chart(*performance.decision_curve(study.cohort.outcome, held_out, own_pens))


def decisions(study: Study, stored: StudyFolder) -> None:
    models = {study.labels[name]: study.once_each(name) for name in study.ranked}
    by_label = {study.labels[name]: pen for name, pen in pens(study.recipe.contenders).items()}
    elements.chart(*performance.decision_curve(study.cohort.outcome, models, by_label))


def chance(study: Study, stored: StudyFolder) -> None:
    st.markdown("Shuffle the outcomes and run the whole recipe again, many times, to see what chance alone scores.")
    about = "Each takes about as long as the study did."
    shuffles = st.number_input("Shuffles", 1, MOST_PERMUTATIONS, 99, 50, help=about, width=165)
    if test := on_request("Run", stored, permutation_test, repeatable=True, permutations=shuffles):
        st.markdown(f"**{elements.plain(comparisons.about_permutations(test, study.cohort.outcome))}**")
        elements.chart(*performance.permutations(test, study.cohort.outcome))


def _has_two_answers(study: Study) -> bool:
    return len(study.cohort.outcome.estimand.labels) == 2


def against(study: Study, stored: StudyFolder) -> None:
    rivals = {"Another study": another_study}
    rivals |= {"The clinic": the_clinic} if len(study.cohort.columns) else {}
    rivals |= {"Decision curve": decisions} if _has_two_answers(study) else {}
    rivals |= {} if study.caveats else {"Chance": chance}
    rival = st.segmented_control(
        "Against", rivals, default="Another study", required=True, key="against", label_visibility="collapsed"
    )
    rivals[rival](study, stored)


VIEWS = [View(80, "Compare", against)]
