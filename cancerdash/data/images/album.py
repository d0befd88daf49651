"""Images, with a table of what is known about each: from its folders, its DICOM header and a table of the user's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.columns import Columns
from cancerdash.data.formats.read import read_table
from cancerdash.data.images.files import TABLE_SUFFIXES, File, listed
from cancerdash.data.images.folders import folders_of
from cancerdash.data.images.pictures import Pictures, stacked
from cancerdash.data.infer.identifiers import Identifier, identifiers
from cancerdash.data.infer.patients import patient_column
from cancerdash.data.infer.target import with_outcome
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.words import count, listing

CLASS, FOLDER, SUBFOLDER, DICOM_PATIENT = "class", "folder", "patient folder", "DICOM patient"
MOST_TABLES_TRIED = 5  # among those that lie with the images
EMPTY = Table("", np.empty((0, 0)), Columns())


@dataclass(frozen=True, eq=False)
class Album:
    pictures: Pictures
    table: Table  # a row for each picture; its hints name the likely class and patient


def read_album(sources: Sequence[Source], layout: Layout | None = None) -> Album:
    layout = layout or Layout()
    with listed(sources) as files:
        pictures = stacked(files)
        if not pictures.names:
            raise InputError(f"No image could be read: {_reasons(pictures)}.")
        given = _given_table(files, pictures.names, layout)
    folders = folders_of(pictures.names, layout.class_level)
    by_folder = FOLDER if CLASS in given.plain.values() else CLASS
    own = {by_folder: folders.classes, SUBFOLDER: folders.patients, DICOM_PATIENT: _dicom_patients(pictures)}
    own |= {f"folder level {number}": texts for number, texts in folders.others.items()}
    own = {name: texts for name, texts in own.items() if any(texts) and name not in given.columns.position}
    target, patient = _roles_in(given, len(set(folders.classes)) > 1)
    hints = Roles(
        target=target or (by_folder if by_folder in own else None),
        patient=patient or next((name for name in (DICOM_PATIENT, SUBFOLDER) if name in own), ""),
    )
    coded = {name: _coded(texts) for name, texts in own.items()}
    table = Table(
        sources[0].name if len(sources) <= 2 else f"{sources[0].name} and {len(sources) - 1:,} more",
        np.column_stack([given.values.reshape(len(pictures.names), -1), *(codes for codes, _ in coded.values())]),
        Columns((*given.columns.names, *own), {**given.columns.levels, **{n: c[1] for n, c in coded.items()}}),
        hints,
        (*_skipped(pictures), *given.findings, *folders.findings),
        () if target else tuple(folders.questions),
        files=tuple(source.sample or source.name for source in sources),
        layout=layout,
    )
    return Album(pictures, table)


def _reasons(pictures: Pictures) -> str:
    return listing(f"“{name}” ({why})" for name, why in pictures.skipped.items())


def _skipped(pictures: Pictures) -> list[Finding]:
    if not pictures.skipped:
        return []
    message = f"Skipped {count(len(pictures.skipped), 'file')}: {_reasons(pictures)}."
    return [Finding(kind="unreadable-images", message=message, columns=tuple(pictures.skipped))]


def _dicom_patients(pictures: Pictures) -> list[str]:
    """Numbers stand in for the ids. An anonymiser may blank every id or make them all alike; the studies remain."""
    named = len({facts.patient for facts in pictures.facts} - {""}) > 1
    ids = [(named and facts.patient) or facts.study or facts.patient for facts in pictures.facts]
    numbers = {each: str(number) for number, each in enumerate(dict.fromkeys(ids))} | {"": ""}
    return [numbers[each] for each in ids]


def _coded(texts: Sequence[str]) -> tuple[Array, tuple[str, ...]]:
    code = {text: position for position, text in enumerate(sorted(set(texts) - {""}))}
    return np.array([code.get(text, np.nan) for text in texts], float), tuple(code)


def _roles_in(given: Table, foldered: bool) -> tuple[str | None, str]:
    """The table's class and patient. Where no folders give classes, its only other column does, whatever its name."""
    if not given.columns:
        return None, ""
    target = with_outcome(given, Roles()).target
    ids = identifiers(given, [name for name in given.columns.names if name != target], np.zeros(len(given), int))
    ids |= {name: Identifier.ID for name, plain in given.plain.items() if vocabulary.PATIENT.search(plain)}
    left = [name for name in given.columns.names if name not in ids]
    return target or (left[0] if len(left) == 1 and not foldered else None), patient_column(given, ids)


def _given_table(files: Sequence[File], names: Sequence[str], layout: Layout) -> Table:
    """The user's table with a row for each image. One given by itself must fit; one among the images may be a note."""
    layout = layout.changed(genes_in="columns")
    tables = [file for file in files if not file.is_image and (file.loose or file.suffix in TABLE_SUFFIXES)]
    if len(loose := [file for file in tables if file.loose]) > 1:
        raise InputError(f"Give one table with the images, not {len(loose)}.")
    if loose:
        return _by_image(read_table([loose[0].source()], layout), names)
    for file in tables[:MOST_TABLES_TRIED]:
        with suppress(InputError):
            table = _by_image(read_table([file.source()], layout), names)
            if np.isnan(table.values).all(axis=1).mean() < 0.5:
                return table
    return EMPTY


def _by_image(table: Table, names: Sequence[str]) -> Table:
    """The table in the images' order, less its column of file names."""
    matches = {column: _rows_of(names, table.texts(column)) for column in table.columns.names[:20]}
    column = max(matches, key=lambda column: sum(map(bool, matches[column])))
    found = matches[column]
    if not any(found):
        raise InputError(f"No column of “{table.name}” names the images. It needs one with names like “{names[0]}”.")
    others = [position for position, name in enumerate(table.columns.names) if name != column]
    uses = Counter(row for rows in found for row in rows)
    for name, rows in zip(names, found, strict=True):
        differ = len({table.values[row, others].tobytes() for row in rows}) > 1
        if differ or any(uses[row] > 1 for row in rows):
            raise InputError(
                f"In “{table.name}”, it is not clear which row is “{name}”. Give each image one row, with its folders."
            )
    values = np.vstack([table.values[:, others], np.full(len(others), np.nan)])
    unused = len(table) - len(uses)
    message = f"No image was found for {count(unused, 'row')} of “{table.name}”."
    findings = (Finding(kind="missing-images", message=message),) if unused else ()
    return Table(
        table.name, values[[rows[0] if rows else -1 for rows in found]], table.columns.take(others), findings=findings
    )


def _rows_of(names: Sequence[str], cells: Sequence[str]) -> list[list[int]]:
    """For each image, the cells that name it. Either may lack the other's leading folders."""
    whole, endings = defaultdict(list), defaultdict(list)
    for row, cell in enumerate(cells):
        own = _endings(cell)
        whole[own[0]].append(row)
        for ending in own:
            endings[ending].append(row)
    return [
        next((whole[ending] for ending in own if ending in whole), endings.get(own[0], []))
        for own in map(_endings, names)
    ]


def _endings(path: str) -> list[str]:
    """`a/b`, then `b`, for `A\\b.png`."""
    path = path.replace("\\", "/").casefold()
    suffix = PurePosixPath(path).suffix
    parts = (path.removesuffix(suffix) if suffix in vocabulary.IMAGE_SUFFIXES else path).split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
