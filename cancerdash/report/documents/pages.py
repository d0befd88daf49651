"""Pages to print and pass on. Each is one HTML file that fetches nothing."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from plotly.offline import get_plotlyjs

from cancerdash.methods.diagnostics import LONGEST_RANKING
from cancerdash.model.model import Model
from cancerdash.report.charts import diagnostics, performance, reasons
from cancerdash.report.charts.scores import grouped_bars, kept_features
from cancerdash.report.charts.style import Chart
from cancerdash.report.documents.patient import patient_page  # noqa: F401
from cancerdash.report.documents.rendering import render
from cancerdash.report.text import comparisons, sentences, tables, tripod, writeup
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study

LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "shap", "torch", "plotly")
LEFT_OUT = ("identifier", "constant", "missing-outcome", "outcome-leak")


def study_tables(study: Study) -> dict[str, tables.Rows]:
    found = {
        "Cohort": writeup.cohort_table(study),
        "Leaderboard": tables.leaderboard(study),
        "Scores": tables.all_scores(study, study.best),
        "By class": tables.by_class(study, study.best),
    }
    return {title: rows for title, rows in found.items() if rows}


def study_report(study: Study, model: Model | None, test: PermutationTest | None = None) -> str:
    """`model` is the study's best, where it yields one."""
    findings = study.cohort.findings
    left_out = [finding for finding in findings if finding.kind in LEFT_OUT and not finding.caution]
    return render(
        "study.html",
        study=study,
        sentences=sentences,
        writeup=writeup,
        test=test,
        tested=test and comparisons.about_permutations(test, study.cohort.outcome),
        tuning=comparisons.about_tuning(study),
        tables=study_tables(study),
        left_out=left_out,
        findings=[finding for finding in findings if finding not in left_out],
        charts=list(_charts(study, model, test)),
        tripod=tripod.items(study),
        versions={"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        plotly=get_plotlyjs(),
    )


def _charts(study: Study, model: Model | None, test: PermutationTest | None) -> Iterator[Chart]:
    outcome = study.cohort.outcome
    yield from performance.usual_charts(outcome, study.once_each(study.best), study.labels[study.best])
    yield grouped_bars(study, outcome.headline)
    if test:
        yield performance.permutations(test, outcome)
    if study.chosen(study.best):
        yield kept_features(study, study.best, LONGEST_RANKING // 2)
    if model and model.takes_columns:
        effects = model.explainer.of_cohort(study.cohort.values)[-1]
        yield Chart(
            reasons.summary(effects), f"What moves the probability of “{effects.label}”", reasons.how_to_read(effects)
        )
    yield from diagnostics.searches(study.trace)
