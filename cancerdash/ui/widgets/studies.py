"""Choosing among stored studies, and the screens' empty state."""

import streamlit as st

from cancerdash.data.samples import samples
from cancerdash.errors import InputError
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.opened import open_sample
from cancerdash.ui.widgets.elements import plain, telling_errors
from cancerdash.words import listing
from cancerdash.workspace.folder import StudyFolder

MOST_LISTED = 50


@st.cache_data(scope="session", max_entries=4 * MOST_LISTED, show_spinner=False, hash_funcs={StudyFolder: str})
def _title(stored: StudyFolder, finished: bool) -> str:
    try:
        record = stored.record()
        recipe = Recipe(**record.recipe)
    except InputError:
        return f"{stored.path.name} (cannot be opened)"
    methods = listing([*(step.method.name for step in recipe.steps("select")), *recipe.contenders], most=4)
    return f"{record.name} · {record.created:%d %b %H:%M:%S} · {methods}" + ("" if finished else " · unfinished")


def title(stored: StudyFolder) -> str:
    return _title(stored, stored.finished)


def picker(current: StudyFolder) -> None:
    stored = {each.path.name: each for each in (*state.workspace().studies()[:MOST_LISTED], current)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Study",
            stored,
            list(stored).index(current.path.name),
            format_func=lambda name: title(stored[name]),
            label_visibility="collapsed",
        )
        if st.button("Change and rerun", icon=":material/tune:"):
            record = current.record()
            state.take_to_train(current.artifacts.cohort(record.cohort), Recipe(**record.recipe))
        with st.popover("Delete", icon=":material/delete:", key=f"delete {current.path.name}"):
            st.markdown("This removes the study, its model and its copy of the data from the disk.")
            st.button("Delete for good", type="primary", on_click=state.delete, args=(current,))
    if chosen != current.path.name:
        state.show(stored[chosen])


def recent(most: int = 5) -> None:
    if stored := state.workspace().studies()[:most]:
        st.subheader("Recent studies", anchor=False)
    with st.container(gap="xsmall"):
        for each in stored:
            where = {"study": each.path.name}
            st.page_link("pages/results.py", label=plain(title(each)), icon=":material/monitoring:", query_params=where)


def train_on(sample: str) -> None:
    with telling_errors():
        cohort = open_sample(sample).result[0]
        # A sample must come alive with no network, so it never waits for pretrained weights.
        state.train(cohort, Recipe(models="cnn") if cohort.input.kind == "images" else Recipe())


def sample_buttons() -> None:
    with st.container(horizontal=True):
        pressed = [name for name, sample in samples().items() if st.button(sample.label, help=sample.about)]
    if pressed:
        train_on(pressed[0])


def nothing_yet(message: str, sample: str = "wdbc") -> None:
    st.markdown(message)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Train on a sample", type="primary", icon=":material/play_arrow:"):
            train_on(sample)
        st.page_link("pages/data.py", label="Use your own data", icon=":material/upload:")
