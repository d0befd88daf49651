"""All that a workspace holds of one cohort."""

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.study.explore.tries import Tries, Try
from cancerdash.study.recipe import Recipe
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.record import Record
from cancerdash.workspace.studies import Workspace


def studies_of(workspace: Workspace, cohort: Cohort) -> list[StudyFolder]:
    """The finished studies of these patients and this outcome, whatever their columns. Newest first."""
    own = Record.of(cohort, Recipe())
    return [stored for stored, record in workspace.records().items() if record.summary and record.has_patients_of(own)]


def tries_of(studies: list[StudyFolder], cohort: Cohort) -> Tries | None:
    """None where no study can be read."""
    by_study = []
    for stored in studies:
        try:
            by_study.append(Try.all_of(stored.load(), stored.title))
        except InputError:  # deleted meanwhile, or damaged
            continue
    return Tries.of(cohort, by_study) if by_study else None
