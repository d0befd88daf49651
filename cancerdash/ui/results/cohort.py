"""Who was studied."""

from cancerdash.report import sections
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.widgets import blocks
from cancerdash.workspace.folder import StudyFolder


def cohort(study: Study, stored: StudyFolder) -> None:
    blocks.show(sections.cohort(study))


VIEWS = [View(75, "Cohort", cohort)]
