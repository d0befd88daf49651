"""What happened to a cohort: when the events came, and the curves of groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.metrics.survival import at_risk
from cancerdash.metrics.survival.curves import chance_by, cumulative_incidence, log_rank
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts.style import GREY, PALETTE, Chart, colour, figure, named_axis, text
from cancerdash.report.charts.survival import PERCENT, band

MOST_GROUPS, MOST_STEPS = 6, 500
LOW, MIDDLE, HIGH = ("Low risk", PALETTE[0]), ("Middle risk", PALETTE[4]), ("High risk", PALETTE[1])
RISK_LEVELS = {1: [("All alike", GREY)], 2: [LOW, HIGH], 3: [LOW, MIDDLE, HIGH]}


class Group(NamedTuple):
    name: str
    colour: str
    rows: Array


def by_column(cohort: Cohort, name: str) -> list[Group]:
    """A group for each value or, where numbers are many, for each third. Gaps are a group of their own."""
    column, levels = cohort.values[:, cohort.columns.position[name]], cohort.columns.levels.get(name)
    gaps = np.isnan(column)
    values, sizes = np.unique(column[~gaps], return_counts=True)
    if levels or len(values) <= MOST_GROUPS:
        common = np.sort(values[np.argsort(-sizes, kind="stable")[:MOST_GROUPS]])
        masks = [(levels[int(value)] if levels else f"{value:g}", column == value) for value in common]
        masks.append(("Others", ~gaps & ~np.isin(column, common)))
    else:
        masks = [(_range(column[mask]), mask) for mask in _thirds(column)]
    masks.append(("Missing", gaps))
    return [Group(label, colour(n), np.flatnonzero(mask)) for n, (label, mask) in enumerate(masks) if mask.any()]


def by_risk(rows: Array, risk: Array) -> list[Group]:
    thirds = _thirds(risk)
    return [Group(*level, rows[mask]) for level, mask in zip(RISK_LEVELS[len(thirds)], thirds, strict=True)]


def _range(values: Array) -> str:
    return " to ".join(dict.fromkeys(f"{end:.4g}" for end in (values.min(), values.max())))


def _thirds(values: Array) -> list[Array]:
    """Masks, from the lowest values up. Equal values stay together, so there may be fewer than three."""
    present = ~np.isnan(values)
    ordered = np.sort(values[present])
    third = np.searchsorted(ordered[[len(ordered) // 3, 2 * len(ordered) // 3]], values, "right")
    third[values == ordered[0]] = 0  # or a column that is mostly its lowest value would not split
    return [present & (third == each) for each in np.unique(third[present])]


def headline(outcome: TimeToEvent) -> str:
    """The cohort's chance by the time that predictions are given for, beside what a plain count would say."""
    if not outcome.reach:
        return ""
    position = outcome.estimand.position
    y, time = outcome.y, outcome.times[position]
    chance, low, high = chance_by(y, time)
    seen = (y["event"] & (y["time"] <= time)).mean()
    return (
        f"The chance of {outcome.endpoint} by {outcome.span(position)} was {chance:.0%} ({low:.0%} to "
        f"{high:.0%}). Taking every censored patient as cured would give {seen:.0%}."
    )


def _curves_title(outcome: TimeToEvent) -> str:
    if outcome.competing:
        return f"Cumulative incidence of {outcome.endpoint}, allowing for {outcome.competing}"
    return f"Kaplan-Meier: free of {outcome.endpoint}"


def log_rank_sentence(outcome: TimeToEvent, groups: Sequence[Group]) -> str:
    member = np.repeat(np.arange(len(groups)), [len(group.rows) for group in groups])
    chi2, freedom, p = log_rank(outcome.y[np.concatenate([group.rows for group in groups])], member)
    among = f" before {outcome.competing}" if outcome.competing else ""
    return (
        f"The groups {'differ' if p < 0.05 else 'do not clearly differ'} in their hazard of {outcome.endpoint}{among}: "
        f"log-rank χ² {chi2:.3g} on {freedom} df, p {'< 0.001' if p < 0.001 else f'= {p:.2g}'}."
    )


def curves(outcome: TimeToEvent, groups: Sequence[Group], by: str = "", caution: str = "") -> Chart:
    """Each group's curve with its band, over its numbers at risk. `caution` follows the test among groups."""
    test = [log_rank_sentence(outcome, groups), caution] if len(groups) > 1 else []
    note = " ".join(filter(None, [*test, "Bands are 95% intervals."]))
    return Chart(_curves(outcome, groups), _curves_title(outcome) + (f", by {by}" if by else ""), note)


def _curves(outcome: TimeToEvent, groups: Sequence[Group]) -> go.Figure:
    scale, longest = outcome.timescale, outcome.y["time"].max()
    step = next((each for each in scale.widths(longest) if longest / each < 9), longest)
    ticks = np.arange(longest // step + 1) * step
    traces = []
    for number, (name, pen, rows) in enumerate(groups):
        y = outcome.y[rows]
        times, chance, low, high = _staircase(outcome, y)
        line = {"mode": "lines", "line": {"color": pen}, "hovertemplate": "%{y:.1%} at %{x:.3~g}"}
        written = {"mode": "text", "textfont": {"color": pen}, "hoverinfo": "skip", "showlegend": False}
        followed = [f"{size:,}" for size in at_risk(y, ticks)]
        traces += [
            band(times, low, high, pen, legendgroup=str(number)),
            go.Scatter(x=times, y=chance, name=text(name), legendgroup=str(number), **line),
            go.Scatter(x=scale.on_axis(ticks), y=[number] * len(ticks), text=followed, yaxis="y2", **written),
        ]
    table = 22 * len(groups)
    height, ends = 400 + table, scale.on_axis(np.array([-0.04, 1.03]) * longest)
    names = named_axis([group.name for group in groups], showgrid=False, zeroline=False, automargin=True)
    share = {"range": [0, 1.02]} if not outcome.competing else {}
    return figure(
        traces,
        f"{scale.title} (beneath: patients at risk)",
        "Cumulative incidence" if outcome.competing else f"Free of {outcome.endpoint}",
        height,
        xaxis={"tickvals": scale.on_axis(ticks), "tickformat": ",.3~r", "range": ends, "zeroline": False},
        yaxis=PERCENT | share | {"domain": [(table + 70) / (height - 50), 1]},
        yaxis2=names | {"domain": [0, table / (height - 50)], "range": [len(groups) - 0.5, -0.5], "fixedrange": True},
        showlegend=len(groups) > 1,
    )


def _staircase(outcome: TimeToEvent, y: Array) -> tuple[Array, ...]:
    """The corners of a curve and of its band, as far as anyone was followed."""
    curve = cumulative_incidence(y)
    times = np.r_[0, curve.times[:: len(curve.times) // MOST_STEPS + 1], y["time"].max()]
    heights = (np.repeat(part, 2)[:-1] for part in curve.at(times)[1:])
    return outcome.timescale.on_axis(np.repeat(times, 2)[1:]), *(h if outcome.competing else 1 - h for h in heights)
