"""Which rows are one patient's."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.identifiers import Identifier, identifiers
from cancerdash.data.table import Table

MOST_SAMPLES_A_PATIENT = 4
_MAY_HAVE_STEM = r"(?i)[a-z]$|^(tcga|(n|t|nt|normal|tumou?r)[-_. ]?\d)"
_STEM = re.compile(r"(?i:(tcga.\w\w.\w{4}).\d\d.*)|(?i:(?:n|t|nt|normal|tumou?r)[-_. ]?(\d+))|(.*\d)[-_. ]?[A-Za-z]+")


def patient_groups(table: Table, patient: str | None) -> tuple[str, Array]:
    """The patient column, which is inferred if None and is "" if there is none, and a patient number for each row."""
    if patient is None:
        patient = patient_column(table, identifiers(table, list(table.columns.names), np.zeros(len(table), int)))
    return (table.find(patient), patients(table, table.find(patient))) if patient else ("", np.arange(len(table)))


def patient_column(table: Table, found: Mapping[str, Identifier]) -> str:
    """The identifier that groups rows into patients, or "".

    A column that is named for patients says who they are, even if every row differs. Otherwise it is one that repeats.
    """
    ranks = {}
    for name, kind in found.items():
        words = table.plain[name]
        if not kind.could_be_patient or (
            kind is Identifier.PERSONAL and words not in ("name", "full name", "patient name")
        ):
            continue
        people = patients(table, name).max() + 1
        named = bool(vocabulary.PATIENT.search(words))
        for_people = bool(vocabulary.PERSON.search(words))
        is_site = vocabulary.SITE.search(words) or vocabulary.BATCH.search(words) or people < max(5, len(table) / 50)
        if named or people == len(table) or not is_site:
            repeats = people < len(table)
            sure = for_people or (repeats and kind is not Identifier.POSSIBLE_ID)
            ranks[name] = (for_people, sure, repeats, named, words == "id", -people)
    return max(ranks, key=ranks.__getitem__, default="")


def patients(table: Table, name: str) -> Array:
    """A patient number for each row. A row with no id is a patient of its own."""
    column = table[name]
    levels = table.columns.levels.get(name, ())
    # Arrow's search spares Python a match for each id of a long table.
    if pc.match_substring_regex(pa.array(levels, pa.string()), _MAY_HAVE_STEM).true_count:
        _, stem_of, samples = np.unique(list(map(patient_stem, levels)), return_inverse=True, return_counts=True)
        if samples.max() <= MOST_SAMPLES_A_PATIENT:
            column = np.append(stem_of, np.nan)[np.nan_to_num(column, nan=-1).astype(int)]
    return np.unique(column, return_inverse=True, equal_nan=False)[1]


def patient_stem(sample: str) -> str:
    """The patient's part of a sample id: `039` of `039A`, `039-tumour` and `T039`, or the start of a TCGA barcode."""
    match = _STEM.fullmatch(sample)
    if not match or (re.fullmatch(r"[0-9a-fA-F-]{8,}", sample) and len(re.findall("[a-fA-F]", sample)) > 1):  # a hash
        return sample
    return match[1] or match[2] or match[3]
