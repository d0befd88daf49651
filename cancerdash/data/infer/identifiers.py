"""Columns that say who a row is rather than how the patient is, and the patients they reveal."""

import re

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.table import Table

FEWEST_ROWS = 20  # below this, any column's values may all differ or be in order by chance
MOST_SAMPLES_A_PATIENT = 4
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}\b|\d{1,2}[- ]?[A-Za-z]{3,9}[- ]?\d{4}$|\d{1,2}:\d\d|[A-Za-z]+ \d+, \d{4}"
)
_STEM = re.compile(r"(?i:(tcga.\w\w.\w{4}).\d\d.*)|(.*\d)[-_. ]?[A-Za-z]+")


def identifiers(table: Table, names: list[str], strata: Array) -> dict[str, str]:
    """Those of `names` that identify rows, each with what it seems to be."""
    whole = _whole_numbers(table)
    found = {}
    for name in names:
        if name in table.columns.levels:
            found[name] = _text_identifier(table, name)
        elif whole[table.columns.position[name]]:
            found[name] = "an id" if vocabulary.names_an_id(table.plain[name]) else ""
    unnamed = [name for name, what in found.items() if not what and name not in table.columns.levels]
    unnamed = [name for name in unnamed if not vocabulary.MEASURED.search(table.plain[name])]
    found |= dict.fromkeys(_serial_numbers(table, unnamed, strata), "a serial number")
    return {name: what for name, what in found.items() if what}


def _whole_numbers(table: Table) -> Array:
    whole = (table.values[:10] % 1 > 0).sum(axis=0) == 0  # the first rows rule out most columns cheaply
    part = table.values[:, whole]
    whole[whole] = ~(np.floor(part) < part).any(axis=0)
    return whole


def _text_identifier(table: Table, name: str) -> str:
    codes, labels = table.categories(name)
    filled, plain = int((codes >= 0).sum()), table.plain[name]
    if not labels:
        return ""
    if np.mean([bool(_DATE.match(label)) for label in labels[:50]]) > 0.8:
        return "a date"
    varied = len(labels) > filled / 2
    if vocabulary.names_an_id(plain) and (varied or len(labels) > 2):
        return "an id"
    if varied and np.mean([label.count(" ") for label in labels[:200]]) > 4:
        return "free text"
    if vocabulary.PERSONAL.search(plain) and (varied or len(labels) > FEWEST_ROWS):
        return "a name or a note"
    return "an id" if (varied and filled >= 10) or len(labels) > max(FEWEST_ROWS, filled / 10) else ""


def _serial_numbers(table: Table, names: list[str], strata: Array) -> list[str]:
    """Whole numbers that were handed out and not measured, as their order or their spacing shows."""
    rows = len(table)
    if rows < FEWEST_ROWS or not names:
        return []
    values = table.values[:, [table.columns.position[name] for name in names]]
    ordered = np.sort(values, axis=0)
    changes = np.diff(ordered, axis=0) > 0
    distinct, span = changes.sum(axis=0) + 1, ordered[-1] - ordered[0] + 1
    # n measurements within a span of n²/30 all differ in fewer than one column in a million.
    crowded = span <= (2 * rows if len(names) > 100 else max(2 * rows, rows**2 / 30))
    by_stratum = np.argsort(strata, kind="stable")
    steps = np.diff(values[by_stratum], axis=0)[np.diff(strata[by_stratum]) == 0]
    in_order = (steps > 0).all(axis=0) | (steps < 0).all(axis=0)
    serial = (distinct == rows) & (crowded | in_order) & (len(steps) >= FEWEST_ROWS / 2)
    # A patient's number on each of several rows: every value comes equally often, or they count up without a gap.
    for column in np.flatnonzero((distinct >= FEWEST_ROWS) & (distinct < rows) & ~np.isnan(span)):
        even = (
            rows % distinct[column] == 0
            and changes[rows // distinct[column] - 1 :: rows // distinct[column], column].all()
        )
        counting = values[0, column] <= 1 and set(np.diff(values[:, column])) == {0, 1}
        serial[column] = even or counting
    return [name for name, is_serial in zip(names, serial, strict=True) if is_serial]


def patient_column(table: Table, found: dict[str, str]) -> str:
    """The identifier that groups rows into patients: one named for that, or else one that repeats. "" if none."""
    candidates = []
    for name, what in found.items():
        plain, groups = table.plain[name], patients(table, name)
        named = bool(vocabulary.PATIENT.search(plain))
        distinct = groups.max() + 1
        # A site's id has too few values to be a patient's, and a first name or a phone is shared by strangers.
        could_be = what in ("an id", "a serial number") or plain in ("name", "full name")
        shared = re.search("phone|fax|zip|postcode", plain) or distinct < max(5, len(table) / 50)
        if named or (could_be and not shared):
            candidates.append((distinct < len(table), named, -distinct, name))
    return max(candidates, key=lambda each: each[:3])[-1] if candidates else ""


def patients(table: Table, name: str) -> Array:
    """A patient number for each row. A row with no id is a patient of its own."""
    codes, labels = table.categories(name)
    _, stem_of, samples = np.unique([patient_stem(label) for label in labels], return_inverse=True, return_counts=True)
    if labels and samples.max() <= MOST_SAMPLES_A_PATIENT:
        codes = np.where(codes >= 0, stem_of[codes], -1)
    return np.unique(np.where(codes >= 0, codes, len(labels) + np.arange(len(codes))), return_inverse=True)[1]


def patient_stem(sample: str) -> str:
    """The patient's part of a sample id: `039` of `039A` and `039-tumour`, or the start of a TCGA barcode."""
    match = _STEM.fullmatch(sample)
    if not match or (re.fullmatch(r"[0-9a-fA-F-]{8,}", sample) and len(re.findall("[a-fA-F]", sample)) > 1):  # a hash
        return sample
    return match[1] or match[2]
