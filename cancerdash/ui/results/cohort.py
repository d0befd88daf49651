"""Who was studied, and how the model did in each part of the cohort."""

import streamlit as st

from cancerdash.report import sections
from cancerdash.study.study import Study
from cancerdash.ui import draft
from cancerdash.ui.results import View
from cancerdash.ui.widgets import blocks, fields
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder

MOST_OFFERED = 2_000  # columns in a list; any other can be typed


def split_by(stored: StudyFolder) -> str | None:
    """The column that Table 1 is split by on screen, and so in the report that is downloaded."""
    return draft.part(fields.Choices).get(f"split {stored.path.name}")


def cohort(study: Study, stored: StudyFolder) -> None:
    column = _column(study, "Split the table by", None, f"split {stored.path.name}", "The outcome")
    blocks.show(sections.cohort(study, column))


def subgroups(study: Study, stored: StudyFolder, model: str) -> None:
    column = _column(study, "Subgroups of", study.recipe.subgroup, f"subgroup {stored.path.name}", "Choose a column")
    blocks.show(sections.subgroups(study, column, model))


def chosen_subgroups(study: Study, stored: StudyFolder) -> None:
    subgroups(study, stored, chosen_model(study, stored))


def added_value(study: Study, stored: StudyFolder) -> None:
    blocks.show(sections.added_value(study))


def sites(study: Study, stored: StudyFolder) -> None:
    blocks.show(sections.sites(study))


def _column(study: Study, label: str, default: str | None, key: str, placeholder: str) -> str | None:
    if not (names := study.cohort.column_names):
        return None
    look = {"placeholder": placeholder, "width": 320, "accept_new_options": len(names) > MOST_OFFERED}
    return fields.kept(st.selectbox, label, default, key=key, options=names[:MOST_OFFERED], **look)


VIEWS = [
    View(12, "Added value", added_value, lambda study: study.appraisal.added_value),
    View(14, "Sites", sites, lambda study: study.appraisal.by_site),
    View(16, "Subgroups", chosen_subgroups, lambda study: study.recipe.subgroup),
    View(75, "Cohort", cohort),
]
