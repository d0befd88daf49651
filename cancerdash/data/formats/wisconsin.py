"""The three Wisconsin breast cancer files, which are published without a header and are known by their shape."""

from dataclasses import replace

import numpy as np

from cancerdash.data.cells import Cells
from cancerdash.data.formats.column_types import typed
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table

CELL_FEATURES = [
    f"{feature}_{summary}"
    for summary in ("mean", "se", "worst")
    for feature in (
        *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity", "concave points"),
        *("symmetry", "fractal_dimension"),
    )
]
CYTOLOGY_SCORES = [
    *("clump_thickness", "cell_size_uniformity", "cell_shape_uniformity", "marginal_adhesion"),
    *("epithelial_cell_size", "bare_nuclei", "bland_chromatin", "normal_nucleoli", "mitoses"),
]


def read(cells: Cells, layout: Layout) -> Table | None:
    """The table under its published names, or None if these cells are none of the three."""
    width = cells.shape[1]
    if width == 32 and _letters(cells) == {"B", "M"}:
        return typed(["id", "diagnosis", *CELL_FEATURES], cells, layout)
    if width == 35 and _letters(cells) == {"N", "R"}:
        table = typed(["id", "outcome", "time", *CELL_FEATURES, "tumor_size", "lymph_nodes"], cells, layout)
        return replace(table, hints=Roles(time="time", event="outcome", unit="months"))
    if width == 11 and _is_original(cells):
        table = typed(["patient_id", *CYTOLOGY_SCORES, "class"], cells, layout, categorical={10})
        levels = {**table.columns.levels, "class": ("benign", "malignant")}  # coded 2 and 4
        return replace(table, columns=replace(table.columns, levels=levels), hints=Roles(target="class"))
    return None


def _letters(cells: Cells) -> set[str]:
    return {text.upper() for text in cells[:, 1].texts()}


def _is_original(cells: Cells) -> bool:
    """A long id, nine scores from 1 to 10, and the class."""
    ids, scores, classes = cells.numbers[:, 0], cells.numbers[:, 1:10], cells.numbers[:, 10]
    in_range = np.isin(scores, np.arange(1, 11)) | np.isnan(scores)
    return bool(set(classes) == {2, 4} and in_range.all() and (ids > 10_000).all())
