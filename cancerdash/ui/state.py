"""What a visitor is working on: the study in the address, and the data and methods in their draft."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import NOUNS, Step
from cancerdash.methods.catalogue.method import Kind
from cancerdash.server import access, visitors
from cancerdash.study.recipe import Recipe, field_of
from cancerdash.study.study import Study
from cancerdash.ui import draft
from cancerdash.ui.opened import opened
from cancerdash.ui.reopen import reopen
from cancerdash.workspace import studies
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.jobs import Job, shared_runner
from cancerdash.workspace.studies import Workspace

MOST_VALUES = {"sign-in": 500_000_000, "demo": 20_000_000}  # in a study
DOUBLE_CLICK_SECONDS = 3


@dataclass
class Viewed:
    """The study last shown, which a screen opened from the navigation bar puts in its address."""

    study: str = ""


@dataclass
class Work:
    """The methods that were chosen. They need not make a valid recipe, and what is absent takes its default."""

    steps: dict[Kind, list[Step]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)  # the recipe's other fields
    changing: str = ""  # the study that they were taken from
    rerun_of: dict[str, str] = field(default_factory=dict)
    last_begun: tuple[object, float, str] = (None, 0, "")  # what, when, and its name
    lock: threading.Lock = field(default_factory=threading.Lock)


def work() -> Work:
    return draft.part(Work)


def workspace() -> Workspace:
    return Workspace(visitors.folder())


def last_viewed() -> str:
    return draft.tab_part(Viewed).study or draft.part(Viewed).study


def view(name: str) -> None:
    draft.tab_part(Viewed).study = draft.part(Viewed).study = name


def addressed() -> str:
    """The name of the study in the address. An address with none is given the one last shown."""
    if "study" not in st.query_params and workspace().study(last_viewed()):
        st.query_params.study = last_viewed()
    return st.query_params.get("study", "")


def cohort() -> Cohort | None:
    """The cohort of the Data screen, if its files and roles give one."""
    with suppress(InputError):
        return data.result[0] if (data := opened()) else None
    return None


def start_from(recipe: Recipe) -> None:
    """Make a recipe the draft's methods."""
    given, own = recipe.model_dump(exclude_defaults=True), work()
    own.steps = {kind: recipe.steps(kind) for kind in NOUNS if given.pop(field_of(kind), None) is not None}
    own.options, own.changing = given, ""


def _less_defaults(recipe: Recipe, data: Cohort) -> Recipe:
    """A stored recipe has its defaults filled in, which would pass for choices once other data is opened."""
    for name in recipe.model_dump(exclude_defaults=True):
        with suppress(InputError):
            shorter = recipe.changed(**{name: Recipe.model_fields[name].default})
            if shorter.for_cohort(data) == recipe.for_cohort(data):
                recipe = shorter
    return recipe


def take_to_train(data: Cohort, recipe: Recipe, changing: str = "") -> NoReturn:
    """Make this data and recipe the draft, and go to the Train screen."""
    reopen(data)
    start_from(_less_defaults(recipe, data))
    work().changing = changing
    st.switch_page("pages/train.py")


def change(stored: StudyFolder) -> NoReturn:
    record = stored.record()
    take_to_train(stored.artifacts.cohort(record.cohort), Recipe(**record.recipe), stored.path.name)


def rerun_of(stored: StudyFolder) -> StudyFolder | None:
    """The study that this one was changed from, for as long as the draft lasts."""
    return workspace().study(work().rerun_of.get(stored.path.name, ""))


def study(stored: StudyFolder) -> Study:
    return _loaded(str(stored.path))


@st.cache_resource(scope="session", max_entries=4, show_spinner=False)
def _loaded(path: str) -> Study:
    return StudyFolder(Path(path)).load()


def job(stored: StudyFolder) -> Job | None:
    return shared_runner().job(str(stored.path))


def resume(stored: StudyFolder) -> None:
    shared_runner().submit(str(stored.path), studies.train, str(stored.path))


def delete(stored: StudyFolder) -> None:
    shared_runner().cancel_all_on(str(stored.path))  # or one would write in the folder again
    _loaded.clear()
    stored.delete()


def most_rows(data: Cohort) -> int:
    """How many of a cohort's rows this server would take in one study."""
    most = MOST_VALUES.get(access.mode(), data.values.size)
    return len(data) if data.values.size <= most else most // data.values[0].size


def begin(data: Cohort, recipe: Recipe) -> StudyFolder:
    """Start a study. The second click of a double click gets the same one."""
    if (most := most_rows(data)) < len(data):
        raise InputError(f"On this server a study can have at most {most:,} of these {data.input.noun}s.")
    own, what = work(), (data.fingerprint, recipe)
    with own.lock:
        last, when, name = own.last_begun
        if last == what and time.monotonic() - when < DOUBLE_CLICK_SECONDS and (stored := workspace().study(name)):
            return stored
        shared_runner().check_free()
        visitors.check_disk()
        stored = workspace().begin(data, recipe)
        own.last_begun = (what, time.monotonic(), stored.path.name)
        own.rerun_of[stored.path.name], own.changing = own.changing, ""
        view(stored.path.name)
        resume(stored)
        return stored


def train(data: Cohort, recipe: Recipe) -> NoReturn:
    """Start a study, and go to watch it."""
    st.switch_page("pages/results.py", query_params={"study": begin(data, recipe).path.name})
