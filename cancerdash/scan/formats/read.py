"""Whatever was uploaded or named, as the series it holds, and the best of them as a chest CT."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cancerdash.data.source import MOST_BYTES, Source, is_litter
from cancerdash.errors import InputError
from cancerdash.scan.formats import dicom
from cancerdash.scan.formats.nifti import is_nifti, nifti_volume
from cancerdash.scan.formats.picture import is_picture, picture_volume
from cancerdash.scan.volume import Series, Volume
from cancerdash.words import count

MOST_FILES = 20_000
THICK_MM = 3.0  # all but a few of the nodules learnt from were in slices no thicker
COARSE_MM = 1.1


def series_in(sources: Sequence[Source], pixel_mm: float | None = None) -> list[Series]:
    """Best for lung first. Scouts, reports and the like are passed over. `pixel_mm` is the scale of pictures."""
    found: list[Series] = []
    frames: list[tuple[tuple[Any, ...], dicom.Frame]] = []
    problems: list[InputError] = []
    for file in _files(sources):
        data = file.read()
        if is_nifti(data):
            found.append(Series(file.name, (1, len(data)), partial(nifti_volume, file.name, data)))
        elif is_picture(data):
            found.append(Series(file.name, (0,), partial(picture_volume, file.name, data, pixel_mm)))
        elif dicom.is_dicom(data):
            try:
                frames.extend(dicom.frames_in(file.name, data))
            except InputError as problem:
                problems.append(problem)
    found += dicom.series_of(frames)
    if not found:
        raise _nothing_in(sources, problems)
    return sorted(sorted(found, key=lambda series: series.label), key=lambda series: series.merit, reverse=True)


def best_chest(found: Sequence[Series]) -> tuple[int, Volume]:
    """The first series that shows lungs, and its position. Where none does, the first one's refusal stands."""
    problems = []
    for number, series in enumerate(found):
        try:
            return number, chest(series)
        except InputError as problem:
            problems.append(problem)
    raise problems[0]


def chest(series: Series) -> Volume:
    volume = series.load()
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
        is_folder = isinstance(source.content, Path) and source.content.is_dir()
        for file in _in_folder(Path(str(source.content))) if is_folder else [source]:
            for member in file.unpacked():
                yield from member.unpacked() if member.suffix == ".gz" else [member]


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
    return InputError(f"{what}. Open DICOM (files, a folder or a zip), NIfTI, or a PNG or JPEG of a slice.")
