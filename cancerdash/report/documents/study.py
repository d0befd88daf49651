"""A study's report."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from plotly.offline import get_plotlyjs

from cancerdash.methods.diagnostics import LONGEST_RANKING
from cancerdash.model.model import Model
from cancerdash.report import sections
from cancerdash.report.charts import diagnostics, performance, reasons
from cancerdash.report.charts.scores import grouped_bars, kept_features
from cancerdash.report.charts.style import Chart
from cancerdash.report.documents.rendering import render
from cancerdash.report.sections import Block
from cancerdash.report.text import comparisons, sentences, tables
from cancerdash.report.text.tables import TitledTable
from cancerdash.report.text.writeup import methods, repeat, tripod
from cancerdash.report.text.writeup.cohort import left_out_on_request
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study

LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "shap", "torch", "plotly")


def study_report(
    study: Study, model: Model | None, test: PermutationTest | None = None, title: str = "", split_by: str | None = None
) -> str:
    """The report as one HTML page. `model` is the study's best, where it yields one; `split_by` splits Table 1."""
    cohort = study.cohort
    parts = {
        "Cohort": sections.cohort(study, split_by),
        "Methods": methods.paragraphs(study, test),
        "Performance": list(_performance(study, test)),
        "What the model uses": list(_model(study, model)),
    }
    tested = comparisons.about_permutations(test, cohort.outcome) if test else ""
    return render(
        "study.html",
        study=study,
        title=title,
        answer=sentences.answer(study),
        how_measured=sentences.joined(sentences.how_measured(study), comparisons.about_tuning(study), tested),
        cautions=[*sentences.cautions(study), *sentences.problems(study)],
        sections={heading: blocks for heading, blocks in parts.items() if blocks},
        requests=left_out_on_request(cohort),
        tripod=tripod.items(study, test),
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
    yield from performance.usual_charts(outcome, study.once_each(study.best), best)
    yield grouped_bars(study, outcome.headline)
    if test:
        yield performance.permutations(test, outcome)


def _model(study: Study, model: Model | None) -> Iterator[Block]:
    if study.chosen(study.best):
        yield kept_features(study, study.best, LONGEST_RANKING // 2)
    if model and study.cohort.columns:
        effects = model.intake.cohort_effects(study.cohort.values)[-1]
        yield Chart(
            reasons.summary(effects), f"What moves the probability of “{effects.label}”", reasons.how_to_read(effects)
        )
    yield from diagnostics.searches(study.trace)
