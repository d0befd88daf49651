"""The parts of a study's results, each assembled once. Results and the report both draw them."""

from cancerdash.report.charts.style import Chart
from cancerdash.report.text import sentences
from cancerdash.report.text.tables import TitledTable
from cancerdash.report.text.writeup import cohort as writeup
from cancerdash.study.study import Study

Block = str | TitledTable | Chart


def cohort(study: Study, split_by: str | None = None) -> list[Block]:
    flow = [writeup.flow(study.cohort)] if study.cohort.flow else []
    return [sentences.about_cohort(study.cohort), *flow, writeup.table_one(study)]
