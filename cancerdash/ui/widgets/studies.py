"""Choosing among stored studies, and what a screen shows when it has none."""

import streamlit as st

from cancerdash.data.samples import samples
from cancerdash.errors import InputError
from cancerdash.study.recipe import Recipe
from cancerdash.ui import draft, state
from cancerdash.ui.opened import open_sample
from cancerdash.ui.widgets import download, fields
from cancerdash.ui.widgets.elements import plain, telling_errors
from cancerdash.workspace.folder import StudyFolder

MOST_LISTED = 50
GONE = "That study is gone. It was deleted, or it is someone else's."


class Farewells(dict[str, str]):
    """What to say of each study that this tab was asked to delete."""


def title(stored: StudyFolder) -> str:
    try:
        return stored.title
    except InputError:
        return f"{stored.path.name} (cannot be opened)"


def label(stored: StudyFolder) -> str:
    """The title, and what tells the study from another of the same title."""
    try:
        return _label(stored, stored.path.stat().st_mtime_ns, stored.finished)
    except (InputError, OSError):
        return title(stored)


@st.cache_data(scope="session", max_entries=4 * MOST_LISTED, show_spinner=False, hash_funcs={StudyFolder: str})
def _label(stored: StudyFolder, changed: int, finished: bool) -> str:
    said = f"{stored.title} · {stored.record().created:%d %b %H:%M:%S}"
    return said if finished else f"{said} · unfinished"


def shown(name: str) -> StudyFolder | None:
    """The study of this name, which becomes the page's subject. If there is none, the page says so."""
    if stored := state.workspace().study(name):
        state.view(name)
        download.name_after(title(stored))
    elif name:
        st.info(draft.tab_part(Farewells).get(name, GONE), icon=":material/delete:")
    return stored


def picker(current: StudyFolder) -> None:
    """Choosing another study changes the address."""
    labels = {each.path.name: label(each) for each in (*state.workspace().studies()[:MOST_LISTED], current)}

    def go_to(name: str) -> None:
        st.query_params.study = name

    key = f"study {label(current)}"  # a select box would go on showing a label that has changed
    fields.bound(st.selectbox, "Study", current.path.name, go_to, key=key, options=labels, format_func=labels.get)


def actions(stored: StudyFolder) -> None:
    """Each control's key names its study, so that a late click cannot land on another."""
    name = stored.path.name

    def rename(typed: str) -> None:
        if stored.path.exists():  # or the page says that it is gone
            stored.rename(typed)

    with telling_errors():
        if st.button("Change and rerun", key=f"change {name}", icon=":material/tune:"):
            state.change(stored)
    with st.popover("Rename", icon=":material/edit:", key=f"rename {name}"):
        about = "Downloads and printed pages carry it. Clear it to go back to the first one."
        fields.bound(st.text_input, "Title", title(stored), rename, key=f"title {name}", help=about, width=340)
    with st.popover("Delete", icon=":material/delete:", key=f"delete {name}"):
        st.markdown(f"This removes **{plain(title(stored))}**, its model and its copy of the data from the disk.")
        st.button("Delete for good", key=f"delete for good {name}", type="primary", on_click=_delete, args=(stored,))


def _delete(stored: StudyFolder) -> None:
    said = f"“{title(stored)}” is deleted."
    try:
        state.delete(stored)
    except InputError as error:
        said = str(error)
    draft.tab_part(Farewells).setdefault(stored.path.name, plain(said))


def links(heading: str, screen: str = "results", most: int = MOST_LISTED) -> None:
    if stored := state.workspace().studies()[:most]:
        st.subheader(heading, anchor=False)
    with st.container(gap="xsmall"):
        for each in stored:
            where = {"study": each.path.name}
            st.page_link(
                f"pages/{screen}.py", label=plain(label(each)), icon=":material/monitoring:", query_params=where
            )


def train_on(sample: str) -> None:
    with telling_errors():
        data = open_sample(sample)
        recipe = Recipe(models=samples()[sample].models)
        state.start_from(recipe)
        state.train(data.result[0], recipe)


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


def choose(screen: str, otherwise: str) -> None:
    """In place of a study: links to those that there are, or else a way to make one."""
    if state.workspace().studies():
        links("Choose a study", screen)
    else:
        nothing_yet(otherwise)
