"""Whether the model is better: than another study, than what the clinic has, than acting on all, than chance."""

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
from cancerdash.ui.widgets import blocks, elements, fields, studies
from cancerdash.ui.widgets.analysis import on_request
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder

MOST_CLINIC_COLUMNS, MOST_OFFERED = 10, 2_000
PICKED = "A model that was picked as its study's best looks a little better here than it will on new patients."


def another_study(study: Study, stored: StudyFolder) -> None:
    own, origin = stored.path.name, state.rerun_of(stored)
    listed = [*([origin] if origin else []), *state.workspace().studies()[: studies.MOST_LISTED]]
    found = {each.path.name: each for each in listed if each.finished and each.path.name != own}
    if len(study.ranked) > 1:
        found[own] = stored
    if not found:
        st.markdown("There is no other study yet. Press **Change and rerun** to try other methods on the same data.")
        return
    # Unless this is a rerun, nothing says which other study is meant, so it opens on this one's second model.
    first = own if own in found and not origin else next(iter(found))
    with st.container(horizontal=True):
        ours = chosen_model(study, stored)
        titles = {name: "This study" if name == own else studies.label(each) for name, each in found.items()}
        name = _choose("Against the study", first, titles, f"rival {own}", 440)
        other = state.study(found[name])
        labels = {each: other.labels[each] for each in other.ranked if (name, each) != (own, ours)}
        theirs = _choose("And its model", next(iter(labels)), labels, f"rival model {own} {name}", 260)
    if name != own and sentences.reservations(other):
        elements.warnings([f"In the other study: {sentences.answer(other)}"])
    if same_patients(study, other):
        difference = compare(other, study, (theirs, ours))
        rival = other.labels[theirs] if name == own else f"the other's {other.labels[theirs]}"
        verdict = comparisons.verdict(study.cohort.outcome, difference, study.labels[ours], rival)
        sides = {
            f"This: {study.labels[ours]}": study.summary.models[ours],
            f"Other: {other.labels[theirs]}": other.summary.models[theirs],
        }
        _side_by_side(study, verdict, sides, difference, comparisons.about_pairing(study, other))
    else:
        st.info("The studies are not of the same patients and outcome, so there is no paired difference.")
        for place, each in zip(st.columns(2, gap="large"), (study, other), strict=True):
            place.markdown(f"**{elements.plain(each.cohort.name)}.** {elements.plain(sentences.answer(each))}")
    if name != own:
        blocks.show([comparisons.what_differs(study, other)])
    if same_patients(study, other) and comparisons.hold_out_the_same(study, other):
        dashed = _pen(other, theirs)._replace(dash="dashdot")
        lines = (study.once_each(ours), _pen(study, ours)), (other.once_each(theirs), dashed)
        _decision_curve(study, dict(zip(sides, lines, strict=True)))


def _choose(label: str, default: str, shown: dict[str, str], key: str, width: int) -> str:
    return fields.kept(st.selectbox, label, default, key=key, options=list(shown), format_func=shown.get, width=width)


def the_clinic(study: Study, stored: StudyFolder) -> None:
    with st.container(horizontal=True):
        name = chosen_model(study, stored)
        columns = fields.kept(
            st.multiselect,
            "A score that the clinic uses, or a few columns for a plain model",
            [],
            key=f"clinic {stored.path.name}",
            options=study.cohort.columns.names[:MOST_OFFERED],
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
    _side_by_side(study, verdict, sides, difference, comparisons.about_pairing(study, study))
    lines = (study.repeats(name)[0], _pen(study, name)), (clinic[0], Pen(GREY))
    _decision_curve(study, dict(zip(sides, lines, strict=True)))


def _pen(study: Study, name: str) -> Pen:
    return pens(study.recipe.contenders)[name]


def _side_by_side(
    study: Study, verdict: str, sides: dict[str, dict[str, Score]], difference: dict[str, Score], pairing: str
) -> None:
    st.markdown(f"**{elements.plain(verdict)}**")
    elements.table(comparisons.side_by_side(study.cohort.outcome, sides, difference), "Side by side")
    st.caption(f"{pairing} {PICKED}" if len(study.ranked) > 1 else pairing)


def _decision_curve(study: Study, lines: dict[str, tuple[HeldOut, Pen]]) -> None:
    if _has_two_answers(study):
        held_out = {label: predictions for label, (predictions, _) in lines.items()}
        own_pens = {label: pen for label, (_, pen) in lines.items()}
        elements.chart(*performance.decision_curve(study.cohort.outcome, held_out, own_pens))


def decisions(study: Study, stored: StudyFolder) -> None:
    _decision_curve(study, {study.labels[name]: (study.once_each(name), _pen(study, name)) for name in study.ranked})


def chance(study: Study, stored: StudyFolder) -> None:
    st.markdown("Shuffle the outcomes and run the whole recipe again, many times, to see what chance alone scores.")
    about = "Each takes about as long as the study did."
    shuffles = fields.kept(
        st.number_input, "Shuffles", 99, min_value=1, max_value=MOST_PERMUTATIONS, step=50, help=about, width=165
    )
    if test := on_request("Run", stored, permutation_test, repeatable=True, permutations=shuffles):
        st.markdown(f"**{elements.plain(comparisons.about_permutations(test, study.cohort.outcome))}**")
        elements.chart(*performance.permutations(test, study.cohort.outcome))


def _has_two_answers(study: Study) -> bool:
    return len(study.cohort.outcome.estimand.labels) == 2


def against(study: Study, stored: StudyFolder) -> None:
    rivals = {"Another study": another_study}
    if study.cohort.columns:
        rivals["The clinic"] = the_clinic
    if _has_two_answers(study):
        rivals["Decision curve"] = decisions
    rivals["Chance"] = chance
    rival = fields.kept(
        st.segmented_control,
        "Against",
        "Another study",
        options=list(rivals),
        required=True,
        label_visibility="collapsed",
    )
    rivals[rival](study, stored)


VIEWS = [View(80, "Compare", against)]
