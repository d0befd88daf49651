"""Charts of a table before any training. They describe all rows, and nothing from them reaches a model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.methods.chain import Complete
from cancerdash.methods.diagnostics import Ranking
from cancerdash.methods.prepare.counts import LogCPM
from cancerdash.methods.prepare.scale import Log, Standardize
from cancerdash.methods.select.filters import Components, fisher_score
from cancerdash.report.charts.diagnostics import ranking
from cancerdash.report.charts.style import DIVERGING, GREY, PALETTE, colour, figure, named_axis, text

MOST_ROWS, MOST_MAPPED_COLUMNS = 2_000, 2_000
MOST_CORRELATED, MOST_IN_HEAT_MAP, MOST_HEAT_MAP_ROWS = 20, 40, 300
NO_CLUSTER, OTHERS, DEPTH = "Noise", "Other or missing", "Sequencing depth"
_DIVIDER = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY}}


@dataclass(frozen=True, eq=False)
class Exploration:
    cohort: Cohort

    @cached_property
    def rows(self) -> Array:
        """The rows that are drawn: all, or a fixed sample of a long table."""
        return np.sort(np.random.default_rng(0).permutation(len(self.cohort))[:MOST_ROWS])

    @property
    def labels(self) -> tuple[str, ...]:
        return self.cohort.outcome.labels or ("All rows",)

    @cached_property
    def classes(self) -> Array:
        return self.cohort.outcome.strata[self.rows] if len(self.labels) > 1 else np.zeros(len(self.rows), int)

    @cached_property
    def _logged(self) -> tuple[Array, Columns]:
        """The drawn rows, with genes on the scale that training gives them by default."""
        values, columns = self.cohort.values[self.rows], self.cohort.columns
        if columns.counts:
            step = LogCPM().fit(values, columns=columns)
            return step.transform(values), columns.take(step.positions)
        if len(columns) > 200:
            values = Log(skewed=True).fit(values, columns=columns).transform(values)
        return values, columns

    @cached_property
    def _prepared(self) -> tuple[Array, Complete]:
        values, columns = self._logged
        values = Standardize().fit(values, categorical=columns.categorical).transform(values)
        complete = Complete.fit(values, columns.categorical)
        return complete.transform(values), complete

    @cached_property
    def _telling(self) -> Array:
        """The prepared columns, those that differ most by class first."""
        return np.argsort(-fisher_score(self._prepared[0], self.classes), kind="stable")

    @cached_property
    def features(self) -> list[str]:
        """The cohort's columns in the same order."""
        return [self._logged[1].names[i] for i in dict.fromkeys(self._prepared[1].sources[self._telling].tolist())]

    @cached_property
    def scaled(self) -> Array:
        """The drawn rows, standardised and without gaps or clinical columns. Of a great many columns, a sample."""
        (values, complete), columns = self._prepared, self._logged[1]
        mapped = ~columns.mask(columns.clinical)[complete.sources]
        return _thinned(values[:, mapped] if mapped.any() else values)

    @cached_property
    def raw(self) -> Array:
        """The same in their own units."""
        values = self.cohort.values[self.rows]
        return _thinned(Complete.fit(values, self.cohort.columns.categorical).transform(values))

    @cached_property
    def _components(self) -> tuple[Array, Array]:
        pca = Components(k=2, random_state=0).fit(self.scaled)
        places = pca.transform(self.scaled)
        return np.pad(places, [(0, 0), (0, 2 - places.shape[1])]), np.r_[pca.shares_, 0]

    def balance(self) -> go.Figure:
        sizes = np.bincount(self.cohort.outcome.strata)
        bars = go.Bar(
            y=sizes,
            marker={"color": [colour(number) for number in range(len(sizes))]},
            text=[f"{size:,} ({size / len(self.cohort):.0%})" for size in sizes],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
        return figure([bars], y="Rows", xaxis=named_axis(self.labels))

    def gaps(self) -> go.Figure | None:
        shares = np.isnan(self.cohort.values).mean(axis=0)
        gappy = np.flatnonzero(shares)
        names = [self.cohort.columns.names[position] for position in gappy]
        return ranking(Ranking.of_largest("", "Share of rows missing", names, shares[gappy]), ".0%") if names else None

    def by_class(self, feature: str) -> go.Figure:
        column = self.cohort.values[self.rows, self.cohort.columns.position[feature]]
        levels = self.cohort.columns.levels.get(feature)
        traces = []
        for number, label in enumerate(self.labels):
            own = column[(self.classes == number) & ~np.isnan(column)]
            look = {"name": text(label), "marker": {"color": colour(number)}}
            if levels:
                traces.append(go.Bar(y=np.bincount(own.astype(int), minlength=len(levels)), **look))
            else:
                traces.append(go.Histogram(x=own, opacity=0.65, nbinsx=30, bingroup=1, **look))
        axis = named_axis(levels) if levels else {}
        return figure(traces, feature, "Rows", barmode="group" if levels else "overlay", xaxis=axis)

    def pca_map(self, groups: Array | None = None, names: tuple[str, ...] = ()) -> go.Figure:
        """The rows on their first two principal components, coloured by class or by the `groups` given."""
        places = self._components[0]
        groups, names = (self.classes, self.labels) if groups is None else (groups, names)
        traces = [
            go.Scatter(
                x=places[groups == number, 0],
                y=places[groups == number, 1],
                mode="markers",
                name=text(name),
                marker={"color": GREY if name in (NO_CLUSTER, OTHERS) else colour(number), "size": 7, "opacity": 0.75},
                hoverinfo="name",
            )
            for number, name in enumerate(names)
        ]
        return figure(traces, *self._map_axes, showlegend=True)

    @cached_property
    def colourings(self) -> list[str]:
        """What else the map can be coloured by: depth, the annotations, and the clinical columns or categories."""
        columns = self.cohort.columns
        others = [name for name in self.cohort.column_names if name not in columns.position]
        described = [name for name in columns.names if name in (columns.clinical or columns.levels)]
        return [*([DEPTH] if columns.counts else []), *others, *described]

    def pca_map_by(self, name: str) -> go.Figure:
        """The map coloured by one of `colourings`: a colour a category, or a scale for numbers and dates."""
        if name == DEPTH:
            return self._shaded_map(np.nansum(self.cohort.values[self.rows][:, self.cohort.columns.genes], axis=1))
        column = self.cohort.column(name).take(self.rows)
        codes, labels = column.categories(name)
        if not column.columns.levels and len(labels) > len(PALETTE):
            return self._shaded_map(column[name])
        common = np.sort(np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[: len(PALETTE) - 1])
        has_colour, names = np.isin(codes, common), [labels[code] for code in common]
        groups = np.where(has_colour, np.searchsorted(common, codes), len(common))
        return self.pca_map(groups, tuple(names if has_colour.all() else [*names, OTHERS]))

    def _shaded_map(self, shades: Array) -> go.Figure:
        x, y = self._components[0].T
        marker = {"color": shades, "colorscale": "Viridis", "size": 7, "colorbar": {"thickness": 12}}
        points = go.Scatter(
            x=x, y=y, mode="markers", marker=marker, hovertemplate="%{marker.color:.4~r}<extra></extra>"
        )
        return figure([points], *self._map_axes)

    @property
    def _map_axes(self) -> tuple[str, str]:
        x, y = (f"Component {n + 1} ({self._components[1][n]:.0%} of the variance)" for n in range(2))
        return x, y

    def correlations(self) -> go.Figure:
        values, names = self._top(MOST_CORRELATED)
        with np.errstate(all="ignore"):  # a column may be constant among the drawn rows
            heat = _heat(np.atleast_2d(np.corrcoef(values.T)), 1, "r")
        xaxis, yaxis = named_axis(names, tickangle=-45), named_axis(names, autorange="reversed", showgrid=False)
        return figure([heat], height=560, xaxis=xaxis, yaxis=yaxis)

    def heat_map(self) -> go.Figure:
        values, names = self._top(MOST_IN_HEAT_MAP)
        order = np.argsort(self.classes, kind="stable")[:: -(-len(values) // MOST_HEAT_MAP_ROWS)]
        ends = np.cumsum(np.bincount(self.classes[order], minlength=len(self.labels))) - 0.5
        # Features that are high in the same class go together.
        high_in = np.argmax([values[self.classes == each].mean(axis=0) for each in np.unique(self.classes)], axis=0)
        rows = np.argsort(high_in, kind="stable")
        return figure(
            [_heat(values[order][:, rows].T, 2.5, "SD")],
            "Rows, by class",
            height=120 + 15 * len(names),
            xaxis=named_axis(self.labels) | {"tickvals": (np.r_[-0.5, ends[:-1]] + ends) / 2},
            yaxis=named_axis([names[row] for row in rows], autorange="reversed", showgrid=False),
            shapes=[{**_DIVIDER, "x0": end, "x1": end} for end in ends[:-1]],
        )

    def _top(self, number: int) -> tuple[Array, list[str]]:
        values, complete = self._prepared
        names = complete.columns(self._logged[1]).names
        return values[:, self._telling[:number]], [names[position] for position in self._telling[:number]]


def _thinned(values: Array) -> Array:
    return values[:, :: -(-values.shape[1] // MOST_MAPPED_COLUMNS)]


def _heat(values: Array, extent: float, unit: str) -> go.Heatmap:
    return go.Heatmap(
        z=values,
        zmin=-extent,
        zmax=extent,
        colorscale=DIVERGING,
        colorbar={"title": unit, "thickness": 12},
        hovertemplate="%{z:.2f}<extra></extra>",
    )
