"""The form for one patient's values."""

import math
from functools import partial
from typing import Any, Literal

import numpy as np
import streamlit as st

from cancerdash.arrays import Array
from cancerdash.model.model import Model
from cancerdash.ui.widgets import fields
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import count

MOST_FIELDS, LEADING_FIELDS = 60, 12  # above the first, only the leading columns get a field
WIDTH, FITTING = 160, 20  # pixels of a field, and the letters of its label that fit in them
IN_VIEW = 18  # more fields scroll, so that the answer stays beside them
Values = dict[str, float | str | None]  # by column: a number, a category, or nothing


def is_whole(model: Model) -> bool:
    """Whether the form has a field for everything that the model needs."""
    return len(model.needs) <= MOST_FIELDS


def example(model: Model) -> Array:
    """No real patient, but the mean of a group whose predictions were above the middle."""
    centroids = model.profile.centroids
    row = centroids[-1 if len(centroids) < 4 else len(centroids) * 5 // 8]
    whole = (np.vstack([model.profile.limits, model.profile.usual, model.profile.typical]) % 1 == 0).all(axis=0)
    return np.where(whole, row.round(), [float(_rounded(value)) for value in row])


def values_of(model: Model, row: Array) -> Values:
    levels = model.needs.levels
    return {
        name: None if math.isnan(value) else levels[name][int(value)] if name in levels else value
        for name, value in zip(model.needs.names, row.tolist(), strict=True)
    }


def row_of(model: Model, values: Values) -> Array:
    """A value that was typed for another model, and means nothing to this one, is a gap."""
    row = np.full(len(model.needs), np.nan)
    for column, name in enumerate(model.needs.names):
        value, levels = values.get(name), model.needs.levels.get(name)
        if levels and value in levels:
            row[column] = levels.index(value)
        elif not levels and isinstance(value, float):
            row[column] = value
    return row


def draw(model: Model, row: Array, typed: Values, key: str) -> None:
    """Show the row. What is changed goes into `typed`."""
    shown = range(len(row)) if is_whole(model) else model.intake.leading_columns[:LEADING_FIELDS]
    if not is_whole(model):
        st.caption(f"The {len(shown)} that matter most, of {count(len(row), 'value')}. The others stay as they are.")
    values = values_of(model, row)
    height: int | Literal["content"] = 560 if len(shown) > IN_VIEW else "content"
    with st.container(horizontal=True, vertical_alignment="bottom", height=height, border=False, key="patient"):
        for column in shown:
            name = model.needs.names[column]
            label = (
                plain(name).replace("_", "_\u200b") if len(name) > FITTING else plain(name)
            )  # to break between words
            field = partial(fields.bound, key=f"{key} {name}", optional=True, width=WIDTH)
            apply = partial(typed.__setitem__, name)
            if levels := model.needs.levels.get(name):
                field(st.selectbox, label, values[name], apply, options=levels, placeholder="Not known")
            else:
                field(st.number_input, label, values[name], apply, **_number_look(model, column))


def _number_look(model: Model, column: int) -> dict[str, Any]:
    (low, high), (lowest, highest) = model.profile.usual[:, column], model.profile.limits[:, column]
    step = 10.0 ** math.floor(math.log10((high - low) / 10)) if high > low else 1.0
    return {
        "step": max(step, 1.0) if low % 1 == high % 1 == 0 else step,
        "format": "%g",
        "placeholder": _span(low, high),
        "help": f"Usually {_rounded(low)} to {_rounded(high)}. Training had {_rounded(lowest)} to {_rounded(highest)}.",
    }


def _rounded(value: float, digits: int = 4) -> str:
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _span(low: float, high: float) -> str:
    """As short as will fit in a field, and still true to within a twentieth of its length."""
    for digits in range(2, 8):
        ends = _rounded(low, digits), _rounded(high, digits)
        if np.allclose(np.array(ends, float), (low, high), rtol=0, atol=(high - low) / 20):
            break
    return "–".join(ends)
