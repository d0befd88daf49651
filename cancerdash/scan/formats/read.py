"""Whatever was uploaded or named, as the series it holds, and the best of them as a chest CT."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cancerdash.data.source import MOST_BYTES, Source, is_litter
from cancerdash.errors import InputError
from cancerdash.scan.formats import dicom, research
from cancerdash.scan.formats.nifti import is_nifti, nifti_volume
from cancerdash.scan.formats.picture import is_picture, picture_volume
from cancerdash.scan.formats.stacks import series_of
from cancerdash.scan.volume import AS_STATED, Geometry, Series, Volume
from cancerdash.words import count

MOST_FILES = 20_000
DICOM_SUFFIXES, HEADER_SUFFIXES = (".dcm", ".dicom", ".ima"), (".mhd", ".nhdr")
FORMATS = "DICOM (files, a folder or a zip), NIfTI, MetaImage, NRRD, TIFF, or a PNG or JPEG of a slice"
PICTURE_LAYOUT = (1, 8)  # of a TIFF: one page, with too few bits for Hounsfield units
THICK_MM = 3.0  # all but a few of the nodules learnt from were in slices no thicker
COARSE_MM = 1.1


def series_in(sources: Sequence[Source]) -> list[Series]:
    """Best for lung first. Scouts, reports and the like are passed over."""
    found: list[Series] = []
    frames: list[tuple[tuple[Any, ...], dicom.Frame]] = []
    problems: list[InputError] = []
    files = [(file, file.read()) for file in _files(sources)]
    wanted = {research.data_file_of(data).removesuffix(".gz") for _, data in files}
    beside = {file.name: data for file, data in files if file.name in wanted}
    tiffs = []
    for file, data in files:
        name = file.name
        if name in beside:
            continue
        if dicom.is_dicom(data) and not is_nifti(data):
            try:
                frames.extend(dicom.frames_in(name, data))
            except InputError as problem:
                problems.append(problem)
        elif is_nifti(data):
            found.append(Series(name, (1, len(data)), partial(nifti_volume, name, data)))
        elif research.is_nrrd(data):
            found.append(Series(name, (1, len(data)), partial(research.nrrd_volume, name, data, beside)))
        elif research.is_metaimage(data):
            found.append(Series(name, (1, len(data)), partial(research.metaimage_volume, name, data, beside)))
        elif research.is_tiff(data) and research.tiff_layout(name, data) != PICTURE_LAYOUT:
            tiffs.append((name, data))
        elif is_picture(data) or research.is_tiff(data):
            found.append(Series(name, (0,), partial(picture_volume, name, data)))
        elif file.suffix in DICOM_SUFFIXES or (frames and not file.suffix and not data.strip(b"\0")):
            problems.append(dicom.DamagedFileError(name))
    found += _tiff_series(tiffs)
    found += series_of(frames, damaged=sum(isinstance(problem, dicom.DamagedFileError) for problem in problems))
    if not found:
        raise _nothing_in(sources, problems)
    found.sort(key=lambda series: series.label)
    return _by_patient(sorted(found, key=lambda series: series.merit, reverse=True))


def _tiff_series(files: Sequence[tuple[str, bytes]]) -> list[Series]:
    """Files whose names differ only in a number are the slices of one scan, in that order."""
    stacks = defaultdict(list)
    for name, data in sorted(files, key=lambda file: [int(number) for number in re.findall(r"\d+", file[0])]):
        stacks[name if research.tiff_layout(name, data)[0] > 1 else re.sub(r"\d+", "#", name)].append((name, data))
    return [
        Series(stack[0][0], (1, len(stack)), partial(research.tiff_volume, stack[0][0], [data for _, data in stack]))
        for stack in stacks.values()
    ]


def _by_patient(found: list[Series]) -> list[Series]:
    """Where there are several patients, each series says whose it is, by a number, and a patient's stand together."""
    patients = list(dict.fromkeys(series.patient for series in found if series.patient))
    if len(patients) < 2:
        return found

    def told(series: Series, number: int, given: Geometry) -> Volume:
        volume = series.load(given)
        caution = f"The files are of {len(patients)} different patients. This is patient {number} alone."
        return replace(volume, cautions=(caution, *volume.cautions))

    return [
        series._replace(label=f"Patient {number}, {series.label}", load=partial(told, series, number))
        for number, patient in enumerate(patients, 1)
        for series in found
        if series.patient == patient
    ] + [series for series in found if not series.patient]


def best_chest(
    found: Sequence[Series], given: Geometry = AS_STATED, is_wanted: Callable[[Volume], bool] | None = None
) -> tuple[int, Volume]:
    """The first series that shows lungs, and is wanted if any is, with its position. Else the first refusal stands."""
    problems, first = [], None
    for number, series in enumerate(found):
        try:
            volume = chest(series, given)
        except InputError as problem:
            problems.append(problem)
            continue
        if is_wanted is None or is_wanted(volume):
            return number, volume
        first = first or (number, volume)
    if first is None:
        raise problems[0]
    return first


def chest(series: Series, given: Geometry = AS_STATED) -> Volume:
    volume = replace(series.load(given), given=given)
    every = volume.slices_in(10)
    middle_first = sorted(range(0, len(volume.hu), every), key=lambda number: abs(number - len(volume.hu) / 2))
    lungs = next((lungs for number in middle_first if (lungs := volume.lungs(number)).is_chest), None)
    if lungs is None:
        raise InputError("No lungs are in view, so this is not a chest CT that can be assessed. Open the chest series.")
    cautions = []
    if lungs.is_close_up:
        cautions.append("The image is a close-up, too small to check that it shows a chest.")
    if (thickness := max(volume.thickness_mm or 0, volume.step_mm)) > THICK_MM:
        cautions.append(f"The slices are thick ({thickness:.3g} mm), which blurs a small nodule's size and type.")
    if np.max(volume.pixel_mm) > COARSE_MM:
        cautions.append("The pixels are coarser than any that the model learnt from, so small nodules are uncertain.")
    return replace(volume, cautions=(*volume.cautions, *cautions))


def _files(sources: Sequence[Source]) -> Iterator[Source]:
    for source in sources:
        for file in _named_by(source):
            for member in file.unpacked():
                yield from member.unpacked() if member.suffix == ".gz" else [member]


def _named_by(source: Source) -> list[Source]:
    """A folder stands for its files, and a header on disk for its voxels too."""
    path = source.content
    if isinstance(path, Path) and path.is_dir():
        return _in_folder(path)
    if isinstance(path, Path) and source.suffix in HEADER_SUFFIXES and (name := research.data_file_of(source.read())):
        return [source, Source(name, path.parent / name)]
    return [source]


def _in_folder(folder: Path) -> list[Source]:
    files, size = [], 0
    for path in folder.rglob("*"):
        if path.is_file() and not is_litter(str(path.relative_to(folder))):
            files.append(Source(path.name, path))
            size += path.stat().st_size
        if len(files) > MOST_FILES or size > MOST_BYTES:
            raise InputError(
                f"“{folder.name}” holds more than the limit of {MOST_FILES:,} files or {MOST_BYTES / 1e9:g} GB. "
                "Choose the folder of one study."
            )
    return sorted(files, key=lambda file: str(file.content))


def _nothing_in(sources: Sequence[Source], problems: Sequence[InputError]) -> InputError:
    if len(problems) == 1:
        return problems[0]
    if problems:
        return InputError(f"Among {count(len(problems), 'DICOM file')} there is no axial CT slice. {problems[0]}")
    what = f"“{sources[0].name}” is not a CT scan" if len(sources) == 1 else "None of the files is a CT scan"
    return InputError(f"{what}. Open {FORMATS}.")
