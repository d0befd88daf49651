"""The form for one patient's values."""

import math
from typing import Any

import numpy as np
import streamlit as st

from cancerdash.arrays import Array
from cancerdash.model.model import Model
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import count

MOST_FIELDS, LEADING_FIELDS = 60, 12  # above the first, only the leading columns get a field
WIDTH, FITTING = 160, 20  # pixels of a field, and the letters of its label that fit in them
IN_VIEW = 18  # more fields scroll, so that the answer stays beside them


def is_whole(model: Model) -> bool:
    """Whether the form has a field for everything that the model needs."""
    return len(model.needs) <= MOST_FIELDS


def example(model: Model) -> Array:
    """No real patient, but the mean of a group whose predictions were above the middle."""
    centroids = model.profile.centroids
    row = centroids[-1 if len(centroids) < 4 else len(centroids) * 5 // 8]
    whole = (np.vstack([model.profile.limits, model.profile.usual, model.profile.typical]) % 1 == 0).all(axis=0)
    return np.where(whole, row.round(), [float(_rounded(value)) for value in row])


def fields(model: Model, start: Array, key: str) -> Array:
    """The row as the user has changed it. A new `key` starts again from `start`."""
    shown = range(len(start)) if is_whole(model) else model.explainer.columns[:LEADING_FIELDS]
    if not is_whole(model):
        st.caption(f"The {len(shown)} that matter most, of {count(len(start), 'value')}. The others stay as they are.")
    row = start.copy()
    height: Any = 560 if len(shown) > IN_VIEW else "content"
    with st.container(horizontal=True, vertical_alignment="bottom", height=height, border=False):
        for column in shown:
            row[column] = _field(model, column, start[column], f"{key} {column}")
    return row


def _field(model: Model, column: int, start: float, key: str) -> float:
    name, given = model.needs.names[column], not np.isnan(start)
    label = plain(name.replace("_", "_\u200b") if len(name) > FITTING else name)  # so that it breaks between words
    if levels := model.needs.levels.get(name):
        first = int(start) if given else None
        chosen = st.selectbox(label, levels, first, key=key, placeholder="Not known", width=WIDTH)
        return np.nan if chosen is None else levels.index(chosen)
    (low, high), (lowest, highest) = model.profile.usual[:, column], model.profile.limits[:, column]
    step = 10.0 ** math.floor(math.log10((high - low) / 10)) if high > low else 1.0
    typed = st.number_input(
        label,
        value=float(start) if given else None,
        step=max(step, 1.0) if low % 1 == high % 1 == 0 else step,
        format="%g",
        key=key,
        placeholder=_span(low, high),
        help=f"Usually {_rounded(low)} to {_rounded(high)}. Training had {_rounded(lowest)} to {_rounded(highest)}.",
        width=WIDTH,
    )
    return np.nan if typed is None else typed


def _rounded(value: float, digits: int = 4) -> str:
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _span(low: float, high: float) -> str:
    """As short as will fit in a field, and still true to within a twentieth of its length."""
    for digits in range(2, 8):
        ends = _rounded(low, digits), _rounded(high, digits)
        if np.allclose(np.array(ends, float), (low, high), rtol=0, atol=(high - low) / 20):
            break
    return "–".join(ends)
