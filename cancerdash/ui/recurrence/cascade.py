"""The recurrence paper's three questions, asked of one biopsy."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import streamlit as st

from cancerdash.arrays import Array
from cancerdash.model.predict import NOTICE
from cancerdash.papers.cascade import HORIZON, STRANGER, Answer, Cascade, StageScore
from cancerdash.report.charts.survival import cascade as charts
from cancerdash.report.charts.survival import patient
from cancerdash.ui import draft
from cancerdash.ui.widgets import elements, fields

MALIGNANT_THRESHOLD = 0.5  # the later stages were trained on cancers only


@dataclass
class Biopsy:
    """The WDBC case that a visitor starts from, counted from 1, and the measurements that they have changed."""

    case: int = 1
    changed: dict[str, float] = field(default_factory=dict)

    def start_from(self, case: int) -> None:
        self.case = case
        self.changed.clear()


@st.cache_resource(scope="session", show_spinner=False)
def _cascade() -> Cascade:
    return Cascade.of_samples()


def cascade() -> None:
    chain = _cascade()
    st.markdown(
        "**This tab uses the two bundled samples, WDBC and WPBC, and never the data that you opened.** It asks three "
        "questions of one biopsy's 30 cell measurements, after Gupta's paper. The first is learned from WDBC "
        f"and the others from WPBC. {(chain.twins != STRANGER).sum()} of WPBC's {len(chain.followed)} patients have "
        "the same measurements in WDBC, so whoever is in either set is answered only by stages trained without her."
    )
    measurements = _measurements(chain)
    if refusal := chain.refusal(measurements):
        st.warning(f"**No prediction.** {elements.plain(refusal)}", icon=":material/block:")
    else:
        _three_stages(chain, measurements)
    with st.spinner("Training the paper's classifiers…"):
        _as_in_the_paper(chain)


def _three_stages(chain: Cascade, measurements: Array) -> None:
    with st.spinner("Training the stages…"):
        answer, stages = chain.answer(measurements), chain.stages
    if answer.cautions:
        st.warning("\n\n".join(map(elements.plain, answer.cautions)), icon=":material/warning:")
    for place, stage, said in zip(st.columns(3, border=True), stages, _answers(chain, answer), strict=True):
        with place:
            st.metric(stage.question, said[0])
            st.markdown(said[1])
            _score(stage)
    if answer.malignant >= MALIGNANT_THRESHOLD:
        figure = patient.by_year(chain.outcome, answer.outlook)
        elements.chart(figure, "Her chance of recurrence in each year", NOTICE)
    else:
        st.caption(NOTICE)


def _measurements(chain: Cascade) -> Array:
    biopsy, names = draft.part(Biopsy), chain.biopsies.columns.names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fields.bound(
            st.number_input,
            "Start from WDBC case",
            biopsy.case,
            biopsy.start_from,
            min_value=1,
            max_value=len(chain.biopsies),
            width=200,
        )
        popover = st.popover("Change her measurements", icon=":material/edit:")
    values = dict(zip(names, chain.biopsies.values[biopsy.case - 1].tolist(), strict=True)) | biopsy.changed
    with popover, st.container(horizontal=True, vertical_alignment="bottom", width=520):
        for name, value in values.items():
            apply = partial(biopsy.changed.__setitem__, name)
            fields.bound(
                st.number_input, elements.plain(name), value, apply, key=f"cascade {name}", format="%g", width=160
            )
    return np.array(list(values.values()), float)


def _answers(chain: Cascade, answer: Answer) -> list[tuple[str, str]]:
    """For each stage, its answer and what that is."""
    first = (f"{patient.in_a_hundred(answer.malignant)}%", "The chance that it is malignant.")
    if answer.malignant < MALIGNANT_THRESHOLD:
        return [first, *[("–", "Asked only where a cancer is the likelier.")] * 2]
    horizons = chain.outcome.horizons()
    chance = 1 - answer.outlook["survival"][horizons[HORIZON]]
    return [
        first,
        (f"{patient.in_a_hundred(chance)}%", f"The chance of recurrence within {HORIZON} years."),
        (f"Year {chain.year(answer.outlook)}", f"Of recurrences within {max(horizons)} years, half come by then."),
    ]


def _score(stage: StageScore) -> None:
    value, low, high = stage.score.value, stage.score.low, stage.score.high
    st.caption(f"Held-out {stage.measure}: {value:.3f} ({low:.3f} to {high:.3f}). Guessing gives 0.5.")
    if not stage.beats_guessing:
        st.badge("No better than guessing", icon=":material/warning:", color="orange")


def _as_in_the_paper(chain: Cascade) -> None:
    st.subheader("The paper's own version", anchor=False)
    st.markdown(
        ":orange-badge[For comparison: ignores censoring] The paper counts a patient last seen disease-free as never "
        f"recurring. Here its three classifiers are applied to WDBC's {len(chain.malignant)} malignant cases. Allowing "
        f"for censoring, {chain.expected_share:.0%} of them are expected to recur within {HORIZON} years."
    )
    elements.table(charts.shares(chain), "Shares predicted to recur")
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(charts.years(chain, recurs=True), "Predicted to recur: year of recurrence")
    with right:
        note = "The paper calls this “time to full treatment”. It is only how long patients were followed."
        elements.chart(
            charts.years(chain, recurs=False), "Predicted not to recur: years of disease-free follow-up", note
        )
