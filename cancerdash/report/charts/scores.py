"""Charts of a study's scores, whatever its outcome."""

from collections.abc import Sequence
from itertools import islice

import plotly.graph_objects as go

from cancerdash.methods.diagnostics import Ranking
from cancerdash.report.charts.diagnostics import ranking
from cancerdash.report.charts.style import GREY, Chart, figure, pens, text
from cancerdash.study.study import Study


def grouped_bars(study: Study, metrics: Sequence[str], title: str = "Held-out and training scores") -> Chart:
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
    note = "Bars are held-out scores with 95% intervals. A training score, as a diamond, far above one is overfitting."
    return Chart(figure(traces, y="Score", barmode="group", scattermode="group", height=400), title, note)


def kept_features(study: Study, name: str, most: int) -> Chart:
    shares = dict(islice(study.chosen(name).items(), most))
    kept = Ranking(
        title="The features kept most often",
        note="One that is kept in few folds may be there by chance.",
        x_label="Share of folds",
        names=[*shares],
        values=[*shares.values()],
    )
    return Chart(ranking(kept, ".0%"), kept.title, kept.note)
