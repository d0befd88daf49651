"""Charts of a study's scores, whatever its outcome."""

from collections.abc import Sequence

import plotly.graph_objects as go

from cancerdash.report.charts.style import GREY, figure, pens, text
from cancerdash.study.study import Study


def grouped_bars(study: Study, metrics: Sequence[str]) -> go.Figure:
    """Held-out scores as bars with their intervals, and training scores as open diamonds."""
    labels = [study.cohort.outcome.metrics[metric].label for metric in metrics]
    traces = []
    for name, pen in pens(study.recipe.contenders).items():
        if name not in study.summary.models:
            continue
        scores, training = [study.summary.models[name][metric] for metric in metrics], study.training(name)
        together = {"x": labels, "name": text(study.labels[name]), "offsetgroup": name, "legendgroup": name}
        traces += [
            go.Bar(
                y=[score.value for score in scores],
                marker={"color": pen.color, "pattern": {"shape": "" if pen.dash == "solid" else "/"}},
                error_y={
                    "array": [score.high - score.value for score in scores],
                    "arrayminus": [score.value - score.low for score in scores],
                    "color": GREY,
                    "thickness": 1.5,
                    "width": 3,
                },
                hovertemplate="Held out: %{y:.3f}",
                **together,
            ),
            go.Scatter(
                y=[training[metric] for metric in metrics],
                mode="markers",
                marker={"symbol": "diamond-open", "color": GREY, "size": 8, "line": {"width": 2}},
                showlegend=False,
                hovertemplate="Training: %{y:.3f}",
                **together,
            ),
        ]
    return figure(traces, y="Score", barmode="group", scattermode="group", height=400)
