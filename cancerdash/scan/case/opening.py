"""From files to a Case, for the command, for Python and for the screen."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from cancerdash.data.downloads import DOWNLOADS
from cancerdash.data.source import Source
from cancerdash.errors import InputError, unknown
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.compare import check_comparable
from cancerdash.scan.case.file import CaseFile
from cancerdash.scan.case.guidelines import GUIDELINES
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.case.terms import NoduleTerms, checked
from cancerdash.scan.formats.read import best_chest, chest, series_in
from cancerdash.scan.phantom import PHANTOMS
from cancerdash.scan.volume import AS_STATED, Geometry, Series, StoredPlace

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def assess_scan(
    scan: Paths,
    *,
    at: Iterable[Sequence[float]] = (),
    prior: Paths | None = None,
    days: int | None = None,
    same_patient: bool = False,
    guideline: str | None = None,
    patient: Mapping[str, Any] | None = None,
    series: int | None = None,
    pixel_mm: float | None = None,
    slice_mm: float | None = None,
    axes: str | None = None,
) -> Case:
    """Find and measure the lung nodules in a chest CT, compare them with an earlier scan, and apply a guideline.

    No clinician has reviewed the result, so every suggestion counts, and the result says that it is unconfirmed.

    Args:
        scan: A path, or several: DICOM (files, a folder or a zip), NIfTI, MetaImage, NRRD, TIFF, PNG or JPEG. A case
            file among them brings back its marks and answers. "phantom" is a synthetic chest.
        at: Spots to assess in place of the suggestions, each (col, row, z_mm), counted from 0 in the pixels as they
            are stored. A single slice needs no z.
        prior: An earlier scan of the same patient. "earlier-phantom" is that of the phantom.
        days: The days between the two scans, where their files have no dates.
        same_patient: Compare the scans even though their patient identifiers differ.
        guideline: "fleischner", "lung-rads" or "bts".
        patient: What a guideline or a risk model needs, such as {"age": 67, "risk": "high"}. An answer about a
            nodule, such as "upper_lobe", is taken for the first; "2.upper_lobe" is about the second.
        series: The place of the series among those in the files, from 1. The default is the best for lung.
        pixel_mm: The size of a pixel, for a file that does not give it.
        slice_mm: The step between slices, likewise.
        axes: Where the stored columns, rows and slices run to, such as "LPS", likewise.

    Returns:
        The case. `case.nodules` lists the nodules, best first, and a nodule's `spot` has its diameters in mm, its
        volume in mm³ and its suspicion. `case.change(nodule)` and `case.follow_up` give the growth and the next step.

    Raises:
        InputError: A file is not a chest CT, or an option cannot be used. The message says which.
    """
    if guideline is not None and guideline not in GUIDELINES:
        raise InputError(str(unknown("guideline", guideline, GUIDELINES)), option="guideline")
    if prior is None and (days is not None or same_patient):
        raise InputError("There is no earlier scan to compare with.", option="prior")
    answers = _by_nodule(patient or {})
    case = open_scan(scan, series=series, pixel_mm=pixel_mm, slice_mm=slice_mm, axes=axes)
    volume = case.volume
    places = [volume.place(**dict(zip(StoredPlace._fields, spot, strict=False))) for spot in at]
    earlier = None if prior is None else open_scan(prior).volume
    if earlier:
        check_comparable(volume, earlier, days, same_patient)  # before the slow search

    from cancerdash.scan.assess import assess

    case.is_reviewed, case.guideline = False, guideline or case.guideline
    case.marks += [Nodule(assess(volume, place), "accepted") for place in places]
    if not case.marks and not case.is_searched:
        case.search()
    if earlier:
        case.compare(earlier, days, same_patient)
    _answer(case, answers)
    return case


def found_in(sources: Sequence[Source]) -> tuple[list[Series], CaseFile | None]:
    """The series among some files, and the case file. Other JSON, such as a NIfTI's sidecar, is passed over."""
    texts = {source: source.read() for source in sources if source.suffix == ".json"}
    cases = [source for source, data in texts.items() if b'"cancerdash_case"' in data]
    if len(cases) > 1:
        raise InputError("Open one case file at a time.")
    scans = [source for source in sources if source not in cases]
    return series_in(scans) if scans else [], CaseFile.read(cases[0].name, texts[cases[0]]) if cases else None


def open_scan(paths: Paths, series: int | None = None, **geometry: Any) -> Case:
    return new_case(*_found_at(paths), Geometry(**geometry), series)[1]


def new_case(
    found: Sequence[Series], saved: CaseFile | None, given: Geometry = AS_STATED, series: int | None = None
) -> tuple[int, Case]:
    """On the series that was asked for, or that the case file was saved from, or else the best; and its position."""
    if not found:
        raise InputError("A case file holds no pixels. Open it together with its scan.")
    if saved and given == AS_STATED:
        given = saved.geometry
    if series is None:
        number, volume = best_chest(found, given, (lambda each: each.fingerprint == saved.scan) if saved else None)
    elif 1 <= series <= len(found):
        number, volume = series - 1, chest(found[series - 1], given)
    else:
        labels = "; ".join(each.label for each in found)
        raise InputError(f"The series must be from 1 to {len(found)}: {labels}.", option="series")
    case = saved.reopened(volume) if saved else Case(volume)
    case.series = (found[number].label, *(other.label for other in found if other is not found[number]))
    return number, case


def _found_at(paths: Paths) -> tuple[list[Series], CaseFile | None]:
    """A name that is no file may be a sample's."""
    sources, phantoms = [], []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        sample = "" if path.exists() else str(path)
        if sample in PHANTOMS:
            phantoms.append(PHANTOMS[sample])
        else:
            sources.append(DOWNLOADS[sample].source() if sample in DOWNLOADS else Source(path.name, path))
    found, saved = found_in(sources)
    return phantoms + found, saved


def _by_nodule(answers: Mapping[str, Any]) -> dict[int, dict[str, Any]]:
    """Checked, under the numbers of their nodules. The patient's are under 0."""
    grouped: dict[int, dict[str, Any]] = {}
    for key, value in answers.items():
        numbered = re.fullmatch(r"([1-9]\d{0,3})\.(.*)", key)
        number, term = (int(numbered[1]), numbered[2]) if numbered else (1, key)
        for name, answer in checked({term: value}).items():
            grouped.setdefault(number if name in NoduleTerms.model_fields else 0, {})[name] = answer
    return grouped


def _answer(case: Case, answers: Mapping[int, dict[str, Any]]) -> None:
    held = [case.patient, *(nodule.answers for nodule in case.nodules)]
    for number, given in answers.items():
        if number < len(held):
            held[number].update(given)
        else:
            case.notes.append(f"There is no nodule {number}, so the answers about it were not used.")
