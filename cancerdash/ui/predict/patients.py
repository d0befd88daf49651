"""Predicting for one patient, and for a file of them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st

from cancerdash.model.predict import Predictions
from cancerdash.model.rows import Rows
from cancerdash.report.documents.sheets import MOST_EXCEL_ROWS, csv_bytes, excel_bytes
from cancerdash.ui import draft
from cancerdash.ui.predict import answer, form
from cancerdash.ui.widgets import download, elements, fields, upload
from cancerdash.ui.widgets.models import Chosen
from cancerdash.words import count

MOST_SHOWN = 1_000
MADE_UP = "started from a made-up example"


@dataclass
class Patient:
    """Values are kept by their columns' names, so they stay when the model changes."""

    values: form.Values = field(default_factory=dict)
    example: form.Values = field(default_factory=dict)  # that they started from

    def start_from(self, example: form.Values) -> None:
        self.example = example
        self.values.clear()  # the form's fields write to this very dict
        self.values.update(example)

    @property
    def is_made_up(self) -> bool:
        """Whether any value of the example is left."""
        return any(value is not None and self.values.get(name) == value for name, value in self.example.items())


@dataclass
class Batch(upload.Files):
    changes: dict[tuple[str, int], form.Values] = field(default_factory=lambda: defaultdict(dict))  # by key and row


def one(chosen: Chosen, settings: answer.Settings) -> None:
    model, patient = chosen.model, draft.part(Patient)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Fill in an example", icon=":material/person:"):
            patient.start_from(form.values_of(model, form.example(model)))
        if st.button("Clear", type="tertiary"):
            patient.start_from({})
        if patient.is_made_up:
            st.caption("Some values are from a made-up patient. Clear them before you enter a real one.")
    row = form.row_of(model, patient.values)
    if form.is_whole(model) or not np.isnan(row).all():
        _editable(chosen, Rows(row[None], [MADE_UP] if patient.is_made_up else []), patient.values, settings, "one")
    else:
        st.markdown(f"This model needs {count(len(model.needs), 'value')}, too many to type. Use the next tab.")


def _editable(chosen: Chosen, rows: Rows, typed: form.Values, settings: answer.Settings, key: str) -> None:
    """One row in a form, beside its answer."""
    left, right = st.columns(2, gap="large")
    with left:
        form.draw(chosen.model, rows.values[0], typed, key)
    with right:
        if np.isnan(rows.values).all() and not rows.ids:
            st.info("Enter the patient's values. The answer follows as you type.", icon=":material/edit:")
            return
        prediction = chosen.model.predict(rows, **settings._asdict())[0]
        answer.show(prediction, key)
    answer.outlook(prediction, key)


@st.cache_resource(scope="session", max_entries=1, show_spinner="Predicting…")
def _predicted(key: str, settings: answer.Settings, _chosen: Chosen, _files: Batch) -> Predictions:
    return _chosen.model.predict(*_files.sources, **settings._asdict())


def many(chosen: Chosen, settings: answer.Settings) -> None:
    model, files = chosen.model, draft.part(Batch)
    files.box(
        "Upload a table with a row for each patient" if model.needs else "Upload images, or a zip of them", "patients"
    )
    if not files.sources:
        if model.needs:
            st.caption("Columns are matched by name, whatever their order, case or spacing. Others are passed over.")
            download.table([dict.fromkeys(("id", *model.needs.names), "")], "Template", "An empty table to fill in")
        return
    batch = _predicted(f"{chosen.key} {files.key}", settings, chosen, files)
    elements.warnings(batch.rows.warnings)
    st.caption(elements.plain(" ".join(batch.rows.notes)))
    row = _overview(batch, files.key) if len(batch) > 1 else 0
    if not model.needs:
        answer.show(batch[row], "row")
        return
    given, typed = (
        replace(batch.rows.take([row]), ids=[batch[row].id or f"row {row + 1}"]),
        files.changes[files.key, row],
    )
    changed = form.row_of(model, form.values_of(model, given.values[0]) | typed)[None]
    if not np.array_equal(changed, given.values, equal_nan=True):
        given = Rows(changed, [f"{given.ids[0]}, with changed values"])
    _editable(chosen, given, typed, settings, "row")


def _overview(batch: Predictions, key: str) -> int:
    """The table and its downloads. Returns the row to show in full."""
    frame = batch.to_frame()
    with st.container(horizontal=True, vertical_alignment="center"):
        refused = f", and {len(batch.refused):,} refused" if batch.refused else ""
        st.markdown(f"**{count(len(batch) - len(batch.refused), 'row')} predicted{refused}.**")
        download.button("CSV", "predictions.csv", lambda: csv_bytes(frame))
        download.button("Excel", "predictions.xlsx", lambda: excel_bytes(frame), disabled=len(frame) > MOST_EXCEL_ROWS)
    shares = [name for name in frame if name.startswith(("probability of ", "by_"))]
    config = dict.fromkeys(shares, st.column_config.NumberColumn(format="%.3f"))
    st.dataframe(frame[:MOST_SHOWN], height=250, hide_index=True, column_config=config, alt="Predictions")
    if len(frame) > MOST_SHOWN:
        st.caption(f"The first {MOST_SHOWN:,} rows. The downloads have them all.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        look = {"min_value": 1, "max_value": len(batch), "width": 165}
        row = fields.kept(st.number_input, "Show row", 1, key=f"row of {len(batch)} in {key}", **look) - 1
        st.markdown(elements.plain(batch[row].id))
    return row
