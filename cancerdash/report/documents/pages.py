"""Pages to print and pass on. Each is one HTML file that fetches nothing."""

import platform
from base64 import b64encode
from collections.abc import Iterator
from datetime import date
from functools import cache
from importlib.metadata import version
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from pandas import DataFrame
from plotly.offline import get_plotlyjs

from cancerdash import __version__
from cancerdash.methods.diagnostics import LONGEST_RANKING, Ranking
from cancerdash.model.explain import shown
from cancerdash.model.model import Model
from cancerdash.model.predict import NOTICE, Prediction
from cancerdash.report.charts import diagnostics, performance, reasons
from cancerdash.report.charts.performance import Chart
from cancerdash.report.charts.scores import grouped_bars
from cancerdash.report.documents.sheets import csv_bytes
from cancerdash.report.text import answer, comparisons, sentences, tables, tripod, writeup
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study

LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "shap", "torch", "plotly")
LEFT_OUT = ("identifier", "constant", "missing-outcome", "outcome-leak")
ON_ONE_PAGE = {"reasons": 8, "values": 36, "answers": 10}


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"answer": answer, "notice": NOTICE, "version": __version__, "today": date.today}
    templates.filters["csv"] = _as_csv
    return templates


def _as_csv(rows: tables.Rows) -> str:
    return f"data:text/csv;base64,{b64encode(csv_bytes(DataFrame(rows))).decode()}"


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
    return (
        _templates()
        .get_template("study.html")
        .render(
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
    )


def _charts(study: Study, model: Model | None, test: PermutationTest | None) -> Iterator[Chart]:
    outcome = study.cohort.outcome
    yield from performance.usual_charts(outcome, study.once_each(study.best), study.labels[study.best])
    note = "Bars are held-out scores with 95% intervals, and diamonds are training scores."
    yield Chart(grouped_bars(study, outcome.headline), "Every model", note)
    if test:
        yield performance.permutations(test, outcome)
    if chosen := dict(islice(study.chosen(study.best).items(), LONGEST_RANKING // 2)):
        kept = Ranking(
            title="Features kept most often", x_label="Share of folds", names=[*chosen], values=[*chosen.values()]
        )
        yield Chart(
            diagnostics.ranking(kept, ".0%"), kept.title, "One that is kept in few folds may be there by chance."
        )
    if model and model.takes_columns:
        effects = model.explainer.of_cohort(study.cohort.values)[-1]
        yield Chart(
            reasons.summary(effects), f"What moves the probability of “{effects.label}”", reasons.how_to_read(effects)
        )
    for title, figure in diagnostics.progress(study.trace).items():
        yield Chart(figure, title, "The mean over the folds, from training rows only.")


def patient_page(prediction: Prediction) -> str:
    batch, model = prediction.batch, prediction.batch.model
    row, values, picture = batch.rows.values[prediction.row], {}, ""
    if model.takes_images:
        picture = answer.picture(prediction)
    else:
        columns = sorted(model.explainer.columns[: ON_ONE_PAGE["values"]])
        values = {model.needs.names[column]: shown(model.needs, column, row[column]) for column in columns}
    leading = prediction.reasons.leading(ON_ONE_PAGE["reasons"]) if prediction.reasons else []
    return (
        _templates()
        .get_template("patient.html")
        .render(
            prediction=prediction,
            model=model,
            answers=[] if prediction.refused else answer.by_answer(prediction)[: ON_ONE_PAGE["answers"]],
            reasons=leading,
            largest=max((abs(reason.effect) for reason in leading), default=0) or 1,
            values=values,
            picture=picture,
        )
    )
