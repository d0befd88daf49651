"""The usual charts of predictions for rows whose outcome is known, for a report and for an outside cohort."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import plotly.graph_objects as go

from cancerdash.metrics.usefulness import net_benefit
from cancerdash.outcomes.base import Outcome
from cancerdash.report.charts import classes
from cancerdash.report.charts.style import ACCENT, GREY, Chart, Pen, figure, text
from cancerdash.report.charts.survival import held_out as follow_up
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.intervals import HeldOut

THRESHOLDS = np.arange(1, 96) / 100


def usual_charts(outcome: Outcome, held_out: HeldOut, name: str) -> Iterator[Chart]:
    """Discrimination, calibration and usefulness of one model's predictions."""
    pen = Pen(ACCENT)
    of_kind: dict[str, Callable[..., Iterator[Chart]]] = {
        "classes": classes.usual_charts,
        "time-to-event": follow_up.usual_charts,
    }
    yield from of_kind[outcome.kind](outcome.take(held_out.rows), held_out.predictions, name, pen)
    if len(outcome.estimand.labels) == 2:
        yield decision_curve(outcome, {name: held_out}, {name: pen})


def decision_curve(outcome: Outcome, models: Mapping[str, HeldOut], pens: Mapping[str, Pen]) -> Chart:
    """For an outcome with two answers, and models that were scored on the same rows."""
    curves = {}
    for name, (rows, predictions) in models.items():
        estimand = outcome.take(rows).estimand  # at a horizon that these rows were followed to
        truth, sample_weight = estimand.truth()
        curves[name] = net_benefit(truth == 1, estimand.probability(predictions)[:, 1], sample_weight, THRESHOLDS)
    everyone = net_benefit(truth == 1, np.ones(len(truth)), sample_weight, THRESHOLDS)
    lines = [
        (everyone, "Act on all", Pen(GREY, "dash")),
        (0 * everyone, "Act on none", Pen(GREY, "dot")),
        *((curve, name, pens[name]) for name, curve in curves.items()),
    ]
    traces = [
        go.Scatter(
            x=THRESHOLDS, y=y, name=text(name), mode="lines", line=pen._asdict(), hovertemplate="%{y:.3f} at %{x}"
        )
        for y, name, pen in lines
    ]
    top = max(everyone[0], 0.01) * 1.1
    chart = figure(
        traces, "Threshold probability", "Net benefit", xaxis={"tickformat": ".0%"}, yaxis={"range": [-top / 5, top]}
    )
    note = (
        "Choose the probability from which you would act. The highest line there finds the most true cases, once false "
        "alarms are charged at the rate that this choice implies."
    )
    return Chart(chart, f"Decision curve for “{estimand.labels[1]}”", note)


def permutations(test: PermutationTest, outcome: Outcome) -> Chart:
    label = outcome.metrics[test.metric].label
    shuffled = go.Histogram(x=test.shuffled, marker={"color": GREY}, hovertemplate="%{y} runs<extra></extra>")
    chart = figure([shuffled], f"{label} of the best model", "Shuffled runs", 300, bargap=0.05)
    chart.add_scatter(x=[test.observed], y=[0], mode="markers", marker={"color": ACCENT}, showlegend=False)
    chart.add_vline(test.observed, line={"color": ACCENT, "width": 3}).update_layout(showlegend=False)
    return Chart(chart, "The study against shuffled outcomes", "The line is the study. The bars are what chance gives.")
