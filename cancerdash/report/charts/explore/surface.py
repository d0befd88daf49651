"""A classifier's probabilities over a plane, under its patients."""

import numpy as np
import plotly.graph_objects as go

from cancerdash.report.charts.style import Chart, colour, figure, see_through, text
from cancerdash.study.explore.surface import Plane, Surface

DEEPEST = 0.36  # the opacity where a class is certain


def surface(plane: Plane, fitted: Surface) -> Chart:
    cohort, labels = plane.cohort, plane.cohort.outcome.labels
    likeliest, traces = fitted.probability.argmax(axis=2), []
    for number, label in enumerate(labels):
        traces.append(
            go.Heatmap(
                x=fitted.x,
                y=fitted.y,
                z=np.where(likeliest == number, fitted.probability[..., number], np.nan).astype(np.float32),
                zmin=1 / len(labels),
                zmax=1,
                colorscale=[see_through(colour(number), 0.04), see_through(colour(number), DEEPEST)],
                showscale=False,
                hoverongaps=False,
                hovertemplate=f"{text(label)}: %{{z:.0%}}<extra></extra>",
            )
        )
    for rows, held_out in ((plane.split.train, False), (plane.split.test, True)):
        for number, label in enumerate(labels):
            x, y = cohort.values[rows[cohort.outcome.y[rows] == number]].T
            edge = {"color": "white", "width": 1}
            marker = {"symbol": "diamond", "size": 9, "line": edge} if held_out else {"size": 5}
            name = f"{text(label, 24)}, {'held out' if held_out else 'training'}"
            look = {"mode": "markers", "marker": {"color": colour(number), **marker}, "hoverinfo": "name"}
            traces.append(go.Scatter(x=x, y=y, name=name, **look))
    across, up = cohort.columns.names
    axes = [{"range": ends[[0, -1]], "showgrid": False, "zeroline": False} for ends in (fitted.x, fitted.y)]
    note = (
        f"This is a model of “{across}” and “{up}” alone, and not of the whole table. "
        "Each place has the colour of its likeliest class, and is deeper where the model is surer."
    )
    return Chart(figure(traces, across, up, 480, xaxis=axes[0], yaxis=axes[1]), "Where the model decides what", note)
