"""What `train` prints of a finished study."""

from collections.abc import Iterator

from cancerdash.cli import output
from cancerdash.report.text import comparisons, sentences, subgroups, tables
from cancerdash.report.text.effects import proportional_hazards, ratios
from cancerdash.report.text.explore import about_sweep, sweep_table
from cancerdash.report.text.tables import TitledTable
from cancerdash.report.text.writeup.cohort import flow
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.effects import Effects
from cancerdash.study.study import Study

MOST_RATIOS = 50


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
    if study.recipe.vary:
        yield from (sweep_table(study), about_sweep(study))
    else:
        yield tables.leaderboard_table(study)
    recipe, appraisal = study.recipe, study.appraisal
    if appraisal.added_value:
        yield comparisons.against_forced(study, appraisal.added_value)
    if recipe.validate_by and appraisal.by_site:
        yield subgroups.table(study, appraisal.by_site, recipe.validate_by)
        yield subgroups.about_sites(study)
    if recipe.subgroup and appraisal.by_subgroup:
        yield subgroups.table(study, appraisal.by_subgroup, recipe.subgroup)
    yield from _effects(study.effects)
    if test:
        yield comparisons.about_permutations(test, study.cohort.outcome)


def _effects(effects: Effects) -> Iterator[TitledTable]:
    """Only the adjusted ratios, which take one fit, and only as many as a screen holds. The report has the rest."""
    if len(effects.adjusted) <= MOST_RATIOS and any(not estimate.why for estimate in effects.adjusted.values()):
        yield ratios(effects, alone=False)
        if effects.drift:
            yield proportional_hazards(effects)
