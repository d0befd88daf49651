"""What `train` prints of a finished study."""

from collections.abc import Iterator

from cancerdash.cli import output
from cancerdash.report.text import comparisons, sentences, tables
from cancerdash.report.text.tables import TitledTable
from cancerdash.report.text.writeup.cohort import flow
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study


def print_study(study: Study, test: PermutationTest | None = None) -> None:
    output.print_cohort(study.cohort)
    for block in _blocks(study, test):
        print()
        if isinstance(block, str):
            output.print_paragraph(block)
            continue
        output.print_paragraph(block.title)
        output.print_table(block.rows)
        if block.note:
            output.print_paragraph(block.note)


def _blocks(study: Study, test: PermutationTest | None) -> Iterator[str | TitledTable]:
    if study.cohort.flow:
        yield flow(study.cohort)
    yield sentences.joined(sentences.answer(study), sentences.how_measured(study), comparisons.about_tuning(study))
    yield from (f"Caution: {caution}" for caution in [*sentences.cautions(study), *sentences.problems(study)])
    yield tables.leaderboard_table(study)
    if test:
        yield comparisons.about_permutations(test, study.cohort.outcome)
