"""A forest plot of odds or hazard ratios, and the curve of a number's effect."""

import numpy as np
import plotly.graph_objects as go

from cancerdash.report.charts.style import ACCENT, GREY, Chart, figure, guide, named_axis, text
from cancerdash.report.charts.survival import band, whiskers
from cancerdash.report.text.effects import p_text, title
from cancerdash.study.effects import Effects
from cancerdash.study.effects.fit import Spline

MOST_RATIOS, MOST_SPLINES = 30, 4


def charts(effects: Effects) -> list[Chart]:
    """The forest plot, and the splines of the numbers with the clearest effects."""
    splines = filter(None, map(effects.spline, effects.bendable[:MOST_SPLINES]))
    return [*filter(None, [forest(effects)]), *(spline(effects, each) for each in splines)]


def forest(effects: Effects) -> Chart | None:
    alone, adjusted = effects.alone, effects.adjusted
    least_p = {each: np.fmin(alone[each].p, adjusted[each].p) for each in alone}
    known = [each for each, p in least_p.items() if np.isfinite(p)]
    clearest = set(sorted(known, key=least_p.__getitem__)[:MOST_RATIOS])
    if not (shown := [each for each in known if each in clearest]):
        return None
    traces, ends = [], []
    for name, estimates, colour, shift in (("Alone", alone, GREY, -0.16), ("Adjusted", adjusted, ACCENT, 0.16)):
        ratios = [estimates[each].ratio for each in shown]
        value, low, high = np.array([(ratio.value, ratio.low, ratio.high) for ratio in ratios]).T
        if np.isfinite(value).any():
            ends += [np.nanmin(low), np.nanmax(high)]
            points = go.Scatter(
                x=value,
                y=np.arange(len(shown)) + shift,
                name=name,
                mode="markers",
                marker={"color": colour, "size": 7},
                error_x=whiskers(value, low, high),
                customdata=np.c_[low, high],
                hovertemplate="%{x:.3~g} (%{customdata[0]:.3~g} to %{customdata[1]:.3~g})",
            )
            traces.append(points)
    labels = [f"{text(each.column, 32)}<br>{text(each, 32)}" for each in shown]
    names = named_axis(shown, ticktext=labels, range=[len(shown) - 0.5, -0.5], zeroline=False)
    drawn = figure(
        [guide([1, 1], [-0.5, len(shown) - 0.5], "No effect"), *traces],
        effects.cohort.outcome.ratio_name.capitalize(),
        height=150 + 38 * len(shown),
        xaxis=_ratio_axis(min(ends), max(ends)),
        yaxis=names,
    )
    some = f" These are the {len(shown)} with the smallest p-values, of {len(known)}." if shown != known else ""
    return Chart(drawn, title(effects), f"Lines are 95% intervals. One that crosses 1 allows for no effect.{some}")


def spline(effects: Effects, curve: Spline) -> Chart:
    line = go.Scatter(x=curve.values, y=curve.ratio, mode="lines", line_color=ACCENT)
    traces = [
        guide(curve.values[[0, -1]].tolist(), [1, 1], "No effect"),
        band(curve.values, curve.low, curve.high, ACCENT),
        line.update(hovertemplate="%{y:.3~g} at %{x:.4~g}<extra></extra>"),
    ]
    ratio_name, axis = effects.cohort.outcome.ratio_name, _ratio_axis(curve.low.min(), curve.high.max())
    drawn = figure(traces, curve.column, ratio_name.capitalize(), 320, yaxis=axis, showlegend=False)
    verdict = "The effect bends, so its one ratio is a rough summary" if curve.p_linear < 0.05 else "No bend is clear"
    p = p_text(curve.p_linear)
    note = (
        f"{verdict} (test of linearity: p {p if p.startswith('<') else f'= {p}'}). The curve is a natural cubic "
        f"spline, {'adjusted for the other columns' if curve.adjusted else 'of this column alone'}, against the median "
        f"({curve.median:.5g}), with its 95% band."
    )
    return Chart(drawn, f"Effect of {curve.column}", note)


def _ratio_axis(low: float, high: float) -> dict[str, object]:
    """A logarithmic axis that holds 1, with ticks at round ratios. An interval may run off it at 1,000 or 1/1,000."""
    low, high = np.clip(low, 1e-3, 0.9), np.clip(high, 1.1, 1e3)
    if high / low < 5:
        ticks = [0.25, 0.33, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 4]
    else:
        ticks = [digit * 10.0**power for power in range(-3, 4) for digit in ((1, 2, 5) if high / low < 200 else (1,))]
    ends = np.log10([low / 1.05, high * 1.05]).tolist()
    return {"type": "log", "range": ends, "tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}
