"""One patient's outlook. `prediction` is one record; nothing is shown beyond the outcome's reach."""

import numpy as np
import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.metrics.survival.curves import cumulative_incidence
from cancerdash.outcomes.survival import FEWEST_AT_RISK, TimeToEvent
from cancerdash.report.charts.style import GREY, Chart, figure
from cancerdash.report.charts.survival import EVENT, PERCENT, PREDICTED
from cancerdash.words import listing

LANDMARKS = (2, 5, 10)  # years
FIGURE = '<circle cx="6" cy="3.2" r="2.3"/><path d="M1.8 13.5v-3a4.2 4.2 0 0 1 8.4 0v3z"/>'


def landmarks(outcome: TimeToEvent, prediction: Array) -> dict[str, float]:
    """Her chance of the event by 2, 5 and 10 years or, where none of them is in reach, by the estimand's time."""
    horizons = outcome.horizons()
    positions = [horizons[year] for year in LANDMARKS if year in horizons] or [outcome.estimand.position]
    return {outcome.span(position): 1 - float(prediction["survival"][position]) for position in positions}


def out_of_reach(outcome: TimeToEvent) -> str:
    """Why a landmark is missing, or nothing."""
    if not outcome.unit:
        return f"Nothing is said in years, since the unit of “{outcome.time_name}” is not known."
    if not (missing := [year for year in LANDMARKS if year not in outcome.horizons()]):
        return ""
    return f"Nothing is shown for {listing(missing)} years: fewer than {FEWEST_AT_RISK} patients were still at risk."


def in_a_hundred(chance: float) -> int:
    """Never none and never all: no model knows that."""
    return int(np.clip(round(chance * 100), 1, 99))


def hundred_figures(chance: float) -> str:
    """An SVG of 100 people, those with the event first."""
    people = "".join(
        f'<g transform="translate({number % 10 * 12} {number // 10 * 15})" '
        + (f'fill="{EVENT}"' if number < in_a_hundred(chance) else f'fill="{GREY}" opacity="0.4"')
        + f">{FIGURE}</g>"
        for number in range(100)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120 150" width="180" height="225">{people}</svg>'


def curve(outcome: TimeToEvent, prediction: Array) -> Chart:
    """Her chance of having had the event by each time, beside the cohort's."""
    scale, times = outcome.timescale, np.array(outcome.times[: outcome.reach])
    common = {"x": [0, *scale.on_axis(times)], "mode": "lines", "hovertemplate": "%{y:.0%} at %{x:.3~g}"}
    own, everyone = 1 - prediction["survival"][: len(times)], cumulative_incidence(outcome.scored_y).at(times).chance
    traces = [
        go.Scatter(y=[0, *own], name="This patient", line_color=PREDICTED, **common),
        go.Scatter(y=[0, *everyone], name="The whole cohort", line={"color": GREY, "dash": "dot"}, **common),
    ]
    drawn = figure(traces, scale.title, "Chance by then", 320, yaxis=PERCENT | {"range": [0, 1.02]})
    note = f"It allows for {outcome.competing} coming first." if outcome.scored_y["competing"].any() else ""
    return Chart(drawn, f"Chance of {outcome.endpoint} over time", note)


def by_year(outcome: TimeToEvent, prediction: Array) -> go.Figure:
    horizons = outcome.horizons()
    chance = -np.diff([1, *prediction["survival"][list(horizons.values())]])
    bars = go.Bar(
        x=list(horizons),
        y=chance,
        marker={"color": EVENT},
        texttemplate="%{y:.0%}",
        textposition="outside",
        cliponaxis=False,
        hovertemplate="Year %{x}: %{y:.1%}<extra></extra>",
    )
    return figure([bars], "Year", f"Chance of {outcome.endpoint}", 320, xaxis={"dtick": 1}, yaxis=PERCENT)
