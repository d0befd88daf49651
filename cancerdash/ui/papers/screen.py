"""The Papers screen's parts: the paper, the switches, and the tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from cancerdash.papers.paper import Paper, papers
from cancerdash.papers.result import Reproduction
from cancerdash.papers.switches import SWITCHES
from cancerdash.report.charts.papers import dots
from cancerdash.report.text import papers as report
from cancerdash.report.text.tables import Rows
from cancerdash.ui import draft
from cancerdash.ui.widgets import download, elements, fields
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import listing

FIRST = "breast-taguchi-ann"  # its data ships, so one click checks it


@dataclass
class Viewed:
    paper: str = FIRST


def picker() -> Paper:
    """The paper in the address. An address with none is given the one last looked at."""
    viewed = draft.part(Viewed)
    if (name := st.query_params.get("paper")) not in papers():
        if name:
            st.info("There is no paper of that name. Choose one of these.")
        st.query_params.paper = viewed.paper
    viewed.paper = st.query_params.paper
    fields.bound(
        st.pills,
        "Paper",
        viewed.paper,
        lambda name: st.query_params.update(paper=name),
        options=papers(),
        required=True,
        format_func=lambda name: papers()[name].label,
        label_visibility="collapsed",
    )
    download.name_after(viewed.paper)
    return papers()[viewed.paper]


def about(paper: Paper) -> None:
    st.markdown(f"**{plain(paper.question)}** {plain(paper.authors)}, [doi:{paper.doi}](https://doi.org/{paper.doi})")
    with st.container(horizontal=True, gap="xsmall", key="pipeline"):
        for number, (title, detail) in enumerate(paper.pipeline, 1):
            arrow = " :material/arrow_forward:" if number < len(paper.pipeline) else ""
            with st.container(border=True, height="stretch", gap=None):
                st.markdown(f"**{plain(title)}**{arrow}  \n:small[{plain(detail)}]")


def findings(paper: Paper, result: Reproduction, on_own_data: bool) -> None:
    if on_own_data:
        download.name_after(f"{paper.name} on my data")
        result = _retitled(result)
        _on_own_data(result)
    else:
        st.subheader(report.answer(result), anchor=False)
    st.caption(plain(report.how_measured(result)))
    left, right = st.columns(2, gap="large")
    with left:
        on = _switches(paper)
    with right:
        _chart(result, on)
    gains = ["With and without"] if result.ablations else []
    titles = ["Claims", *gains, *(grid.title for grid in result.tables)]
    tabs = iter(st.tabs([*titles, "Our default recipe", "Data and guesses"], key=f"tabs {paper.name}"))
    with next(tabs):
        if result.caveats:
            st.markdown(f":orange[:material/warning:] **As published:** {plain(' '.join(result.caveats))}")
        _claims(paper, report.claim_tables(result, None if on == paper.stated else on))
    if result.ablations:
        with next(tabs):
            _noted(report.gain_table(result.ablations), "What each step adds", report.GAINS_NOTE)
    for grid in result.tables:
        with next(tabs):
            _noted(report.grid_rows(grid), grid.title, grid.note)
    with next(tabs):
        _noted(report.default_table(result), "Our default recipe", report.DEFAULTS_NOTE)
    with next(tabs):
        _limits(paper)


def _retitled(result: Reproduction) -> Reproduction:
    """A claim's title names the paper's data set, which is not what was run."""
    claims = [
        claim.model_copy(update={field: f"Against the paper's {getattr(claim, field)}" for field in ("name", "table")})
        for claim in result.claims
    ]
    return result.model_copy(update={"claims": claims})


def _on_own_data(result: Reproduction) -> None:
    published, leak_free = result.claims[0].as_published.value, result.claims[0].leak_free.value
    said = f"With your data, the paper's protocol gives {published:.1%}, and ours {leak_free:.1%}."
    st.subheader(said, anchor=False)
    elements.warnings(
        [
            f"This ran on {listing(result.data)}. Only the reported figures are the paper's. "
            "The others check the paper only if your data is a copy of its own."
        ]
    )


def unchecked(paper: Paper) -> None:
    claims, limits = st.tabs(["Claims", "Data and guesses"], key=f"unchecked {paper.name}")
    with claims:
        _claims(paper, report.reported_tables(paper))
    with limits:
        _limits(paper)


def _switches(paper: Paper) -> frozenset[str]:
    st.markdown("**Ways to flatter a score**")
    on = set()
    for name, reading in paper.switches.items():
        with st.container(gap=None):
            key = f"switch {paper.name} {name}"
            if fields.kept(st.toggle, SWITCHES[name].label, reading.stated, key=key):
                on.add(name)
            st.caption(f"**{'Stated in the paper' if reading.stated else 'Our hypothesis'}.** {plain(reading.text)}")
    if caveats := [SWITCHES[name].caveat for name in paper.switches if name in on]:
        st.warning(f"**A run with these switches yields no model.** {' '.join(caveats)}", icon=":material/warning:")
    return frozenset(on)


def _chart(result: Reproduction, on: frozenset[str]) -> None:
    moving = {f"{c.model} · {c.table}": c for c in result.claims if c.switched and c.metric == "accuracy"}
    look: dict[str, Any] = {"key": f"claim {result.paper}", "options": moving, "label_visibility": "collapsed"}
    name = fields.kept(st.selectbox, "Claim to chart", next(iter(moving)), **look)
    elements.figure(dots(moving[name], on), name, "claim")
    st.caption("Solid lines are 95% intervals. A dotted line is the score of always giving the commonest answer.")


def _claims(paper: Paper, tables: Mapping[str, Rows]) -> None:
    st.markdown(plain(paper.review))
    for title, rows in tables.items():
        st.markdown(f"**{plain(title)}**")
        elements.table(rows, title)


def _noted(rows: Rows, name: str, note: str) -> None:
    st.markdown(plain(note))
    elements.table(rows, name)


def _limits(paper: Paper) -> None:
    for title, points in (
        ("How our run differs", paper.differences),
        ("Where the text left us to guess", paper.guesses),
    ):
        st.markdown("\n".join([f"**{title}**", *(f"- {plain(point)}" for point in points)]))
    st.caption("Why a protocol gives a higher figure is our inference, and no judgement of the authors.")
