"""A study's report."""

import platform
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version

from plotly.offline import get_plotlyjs

from cancerdash.methods.diagnostics import LONGEST_RANKING
from cancerdash.model.model import Model
from cancerdash.report import sections
from cancerdash.report.charts import diagnostics, performance
from cancerdash.report.charts.effects import charts as effect_charts
from cancerdash.report.charts.explore import sweep
from cancerdash.report.charts.reasons import beeswarm
from cancerdash.report.charts.scores import grouped_bars, kept_features
from cancerdash.report.documents.calculator import calculator_page
from cancerdash.report.documents.rendering import render
from cancerdash.report.sections import Block
from cancerdash.report.text import comparisons, equation, sentences, tables
from cancerdash.report.text.effects import tables as effect_tables
from cancerdash.report.text.explore import about_sweep, sweep_table
from cancerdash.report.text.subgroups import about_calibration
from cancerdash.report.text.tables import TitledTable
from cancerdash.report.text.writeup import methods, repeat, tripod
from cancerdash.report.text.writeup.cohort import by_side, left_out_on_request
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study

LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "shap", "torch", "plotly")


def study_report(
    study: Study, model: Model | None, test: PermutationTest | None = None, title: str = "", split_by: str | None = None
) -> str:
    """The report as one HTML page. `model` is the study's best, where it yields one; `split_by` splits Table 1."""
    cohort, effects = study.cohort, study.effects
    linear = model and _with_equation(study, model)
    sides = None if split_by and split_by == study.recipe.validate_by else by_side(study)
    parts: dict[str, Iterable[Block | None]] = {
        "Cohort": [*sections.cohort(study, split_by), sides],
        "Methods": methods.paragraphs(study, test),
        "Added value": sections.added_value(study),
        "The sweep": [about_sweep(study), sweep.scores(study), sweep_table(study)] if study.recipe.vary else [],
        "Performance": _performance(study, test),
        "By site": sections.sites(study),
        "By subgroup": sections.subgroups(study, study.recipe.subgroup, study.best),
        "Effects": [*effect_tables(effects), *effect_charts(effects)] or (effects.notes if cohort.columns else []),
        "The final model": _model(study, model),
        "The equation": _equation(study, linear) if linear else [],
    }
    tested = comparisons.about_permutations(test, cohort.outcome) if test else ""
    return render(
        "study.html",
        study=study,
        title=title,
        answer=sentences.answer(study),
        how_measured=sentences.joined(sentences.how_measured(study), comparisons.about_tuning(study), tested),
        cautions=[*sentences.cautions(study), *sentences.problems(study)],
        sections={heading: shown for heading, blocks in parts.items() if (shown := list(filter(None, blocks)))},
        calculator=linear and calculator_page(linear),
        requests=left_out_on_request(cohort),
        tripod=tripod.items(study, test, linear),
        command=repeat.command(study, test),
        python=repeat.python(study, test),
        versions={"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        plotly=get_plotlyjs(),
    )


def _performance(study: Study, test: PermutationTest | None) -> Iterator[Block]:
    outcome, best = study.cohort.outcome, study.labels[study.best]
    yield f"Unless they say otherwise, the figures show held-out predictions of {best}."
    yield tables.leaderboard_table(study)
    yield TitledTable(tables.all_scores(study, study.best), f"Every score of {best}")
    if by_class := tables.by_class(study, study.best):
        yield TitledTable(by_class, "Scores by class")
    yield about_calibration(study, study.best)
    yield from performance.usual_charts(outcome, study.once_each(study.best), best)
    yield grouped_bars(study, outcome.headline)
    if test:
        yield performance.permutations(test, outcome)


def _model(study: Study, model: Model | None) -> Iterator[Block]:
    if study.chosen(study.best):
        yield kept_features(study, study.best, LONGEST_RANKING // 2)
    if model and (effects := model.intake.cohort_effects(study.cohort.values)):
        yield beeswarm(effects[-1])
    yield from diagnostics.searches(study.trace)


def _with_equation(study: Study, best: Model) -> Model | None:
    """The best model if it has an equation, or else the study's plain regression if that has."""
    if best.equation:
        return best
    plain = study.cohort.outcome.plain_model
    regressions = [name for name in study.ranked if study.recipe.contenders[name].step.method.name == plain]
    if not regressions or regressions[0] == best.name:
        return None
    regression = replace(Model.of(study, regressions[0]), title=best.title)
    return regression if regression.equation else None


def _equation(study: Study, linear: Model) -> Iterator[Block]:
    if linear.name != study.best:
        yield (
            f"{study.labels[study.best]} cannot be written as an equation. This is that of {linear.label}, whose "
            "scores are on the leaderboard."
        )
    yield from equation.blocks(linear)
