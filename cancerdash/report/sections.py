"""The parts of a study's results, each assembled once. Results and the report both draw them."""

from cancerdash.errors import InputError
from cancerdash.report.charts.flow import flow_diagram
from cancerdash.report.charts.style import Chart
from cancerdash.report.charts.subgroups import forests
from cancerdash.report.text import comparisons, sentences
from cancerdash.report.text import subgroups as wording
from cancerdash.report.text.tables import TitledTable
from cancerdash.report.text.writeup.cohort import table_one
from cancerdash.study.appraise import by_subgroup, rows_by
from cancerdash.study.study import Study

Block = str | TitledTable | Chart


def cohort(study: Study, split_by: str | None = None) -> list[Block]:
    """The flow of patients, and Table 1, split by a column or else by the outcome."""
    blocks: list[Block] = [sentences.about_cohort(study.cohort)]
    if study.cohort.flow:
        blocks.append(flow_diagram(study.cohort))
    if not split_by:
        return [*blocks, table_one(study)]
    (column,) = study.cohort.column(split_by).columns.names
    try:
        groups = {f"“{label}”": rows for label, rows in rows_by(study.cohort, column).items()}
    except InputError as error:
        raise InputError(f"Table 1 cannot be split so. {error}", option="split_by") from None
    return [*blocks, table_one(study, groups, column)]


def added_value(study: Study) -> list[Block]:
    if not (added := study.appraisal.added_value):
        return []
    return [comparisons.against_forced(study, added)]


def sites(study: Study) -> list[Block]:
    parts, column = study.appraisal.by_site, study.recipe.validate_by
    if not (parts and column):
        return []
    charts = list(forests(study.cohort.outcome, parts, column, study.appraisal.heterogeneity))
    return [wording.about_sites(study), *charts[:1], wording.table(study, parts, column), *charts[1:]]


def subgroups(study: Study, column: str | None, model: str) -> list[Block]:
    if not column:
        return []
    is_stored = (column, model) == (study.recipe.subgroup, study.best)
    parts = study.appraisal.by_subgroup if is_stored else by_subgroup(study, column, model)
    caution = (
        "Subgroups' scores differ by chance, and a subgroup of patients who are alike is harder to rank. "
        "Read the intervals before you conclude that the model serves one worse."
    )
    return [wording.table(study, parts, column), caution, *forests(study.cohort.outcome, parts, column)]
