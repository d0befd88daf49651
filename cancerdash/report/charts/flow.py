"""The flow of patients from the data to the cohort, as a journal draws it."""

import textwrap
from typing import Any

from cancerdash.data.cohort import Cohort
from cancerdash.report.charts.style import ACCENT, GREY, Chart, figure, text
from cancerdash.report.text.writeup.cohort import about_flow, remaining
from cancerdash.words import count

STEP_HEIGHT, LETTERS_A_LINE = 130, 34


def flow_diagram(cohort: Cohort) -> Chart:
    """Down the left, how many remain. To the right of each arrow, who left and why."""
    notes = []
    for number, (rows, patients) in enumerate(remaining(cohort)):
        whose = f"<br>of {count(patients, 'patient')}" if patients else ""
        notes.append(_box(f"<b>{count(rows, cohort.input.noun)}</b>{whose}", number, ACCENT))
    for number, step in enumerate(cohort.flow):
        lines = textwrap.wrap(f"{step.rows:,} {step.reason}", LETTERS_A_LINE, max_lines=4, placeholder="…")
        notes.append(_box("<br>".join(map(text, lines)), number + 0.5, GREY) | {"xshift": 70})
        ends = {"x": 0, "ax": 0, "y": number + 0.75, "ay": number + 0.25, "axref": "x", "ayref": "y", "xshift": 40}
        notes.append(ends | {"text": "", "arrowhead": 2, "arrowcolor": GREY})
    steps = len(cohort.flow)
    xaxis, yaxis = {"visible": False, "range": [0, 1]}, {"visible": False, "range": [steps + 0.3, -0.3]}
    drawn = figure([], height=round(STEP_HEIGHT * (steps + 0.6)) + 40, xaxis=xaxis, yaxis=yaxis, annotations=notes)
    return Chart(drawn, "From the data to the cohort", about_flow(cohort))


def _box(words: str, y: float, colour: str) -> dict[str, Any]:
    look = {"showarrow": False, "xanchor": "left", "align": "left", "bordercolor": colour, "borderpad": 5}
    return {"text": words, "x": 0, "y": y, **look}
