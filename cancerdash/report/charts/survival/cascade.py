"""The recurrence paper's own cascade, for comparison."""

import numpy as np
import plotly.graph_objects as go

from cancerdash.metrics.classification import METRICS
from cancerdash.papers.cascade import PUBLISHED_SHARES, Cascade
from cancerdash.report.charts.style import colour, figure
from cancerdash.report.text.tables import Rows


def shares(cascade: Cascade) -> Rows:
    accuracy, never = METRICS["accuracy"], 1 - cascade.outcome.events / len(cascade.followed)
    return [
        {
            "Classifier": model.name,
            "Predicted to recur": f"{model.recurs.mean():.0%}",
            "In the paper": f"{PUBLISHED_SHARES[model.name]:.0%}",
            "Held-out accuracy on WPBC": accuracy.show_score(model.accuracy),
            f"Against always “no” ({never:.1%})": "Better" if model.accuracy.low > never else "No better",
        }
        for model in cascade.as_in_the_paper
    ]


def years(cascade: Cascade, recurs: bool) -> go.Figure:
    """How many of the malignant cases in one branch each classifier puts in each year."""
    last = max(model.year.max() for model in cascade.as_in_the_paper)
    traces = [
        go.Bar(
            x=np.arange(last) + 1,
            y=np.bincount(model.year[model.recurs == recurs], minlength=last + 1)[1:],
            name=model.name,
            marker={"color": colour(number)},
        )
        for number, model in enumerate(cascade.as_in_the_paper)
    ]
    return figure(traces, "Predicted year", "Malignant cases", 320, xaxis={"dtick": 1})
