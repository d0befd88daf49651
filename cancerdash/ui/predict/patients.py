"""Predicting for one patient, and for a file of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from cancerdash.data.source import Source
from cancerdash.model.predict import Predictions, predict
from cancerdash.model.rows import Rows, rows_of
from cancerdash.report.documents.sheets import MOST_EXCEL_ROWS, csv_bytes, excel_bytes
from cancerdash.ui.predict import answer, form
from cancerdash.ui.predict.models import Chosen
from cancerdash.ui.widgets import download, elements, upload
from cancerdash.words import count

MOST_SHOWN = 1_000


def one(chosen: Chosen, settings: answer.Settings) -> None:
    model, slot = chosen.model, f"start {chosen.key}"
    empty = np.full(len(model.needs), np.nan)

    def start_from(example: bool) -> None:
        st.session_state[slot] = (st.session_state.get(slot, (0,))[0] + 1, example)

    starts, is_example = st.session_state.get(slot, (0, False))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Fill in an example", icon=":material/person:", on_click=start_from, args=(True,))
        st.button("Clear", type="tertiary", on_click=start_from, args=(False,))
        if is_example:
            st.caption("Started from a made-up patient. Clear it before you enter a real one.")
    if is_example or form.is_whole(model):
        _editable(chosen, Rows((form.example(model) if is_example else empty)[None]), settings, f"{slot} {starts}")
    else:
        st.markdown(f"This model needs {count(len(model.needs), 'value')}, too many to type. Use the next tab.")


@st.fragment
def _editable(chosen: Chosen, given: Rows, settings: answer.Settings, key: str) -> None:
    """A row in a form, beside its answer."""
    left, right = st.columns(2, gap="large")
    with left:
        row = form.fields(chosen.model, given.values[0], key)
    with right:
        if np.isnan(row).all() and not given.ids:
            st.info("Enter the patient's values. The answer follows as you type.", icon=":material/edit:")
            return
        changed = not np.array_equal(row, given.values[0], equal_nan=True)
        rows = Rows(row[None], [f"{name}, with changed values" for name in given.ids]) if changed else given
        prediction = predict(chosen.model, rows, *settings)[0]
        answer.show(prediction, key)
    answer.outlook(prediction, key)


@st.cache_resource(scope="session", max_entries=1, show_spinner="Predicting…")
def _batch(key: str, settings: answer.Settings, _chosen: Chosen, _sources: Sequence[Source]) -> Predictions:
    return predict(_chosen.model, rows_of(_chosen.model, _sources), *settings)


def many(chosen: Chosen, settings: answer.Settings) -> None:
    model = chosen.model
    asked = "Upload images, or a zip of them" if model.takes_images else "Upload a table with a row for each patient"
    files, sources = upload.holding(asked, "patients")
    if not sources:
        if not model.takes_images:
            st.caption("Columns are matched by name, whatever their order, case or spacing. Others are passed over.")
            download.table([dict.fromkeys(("id", *model.needs.names), "")], "Template", "An empty table to fill in")
        return
    key = f"{chosen.key} {files}"
    batch = _batch(key, settings, chosen, sources)
    for note in batch.rows.notes:
        st.warning(elements.plain(note), icon=":material/warning:")
    row = _overview(batch, key) if len(batch) > 1 else 0
    if model.takes_images:
        answer.show(batch[row], key)
    else:
        given = batch.rows
        alone = replace(given, values=given.values[[row]], ids=[batch[row].id or f"row {row + 1}"])
        _editable(chosen, replace(alone, unread={0: given.unread.get(row, {})}), settings, f"{key} {row}")


def _overview(batch: Predictions, key: str) -> int:
    """The table and its downloads. Returns the row to show in full."""
    frame = batch.to_frame()
    with st.container(horizontal=True, vertical_alignment="center"):
        refused = f", and {len(batch.refused):,} refused" * bool(batch.refused)
        st.markdown(f"**{count(len(batch) - len(batch.refused), 'row')} predicted{refused}.**")
        download.button("CSV", "predictions.csv", lambda: csv_bytes(frame))
        download.button("Excel", "predictions.xlsx", lambda: excel_bytes(frame), disabled=len(frame) > MOST_EXCEL_ROWS)
    shares = [name for name in frame if name.startswith(("probability of ", "by_year_"))]
    config = dict.fromkeys(shares, st.column_config.NumberColumn(format="%.3f"))
    st.dataframe(frame[:MOST_SHOWN], height=250, hide_index=True, column_config=config, alt="Predictions")
    if len(frame) > MOST_SHOWN:
        st.caption(f"The first {MOST_SHOWN:,} rows. The downloads have them all.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = st.number_input("Show row", 1, len(batch), key=f"row {key}", width=165) - 1
        st.markdown(elements.plain(batch[row].id))
    return row
