"""Finding each paper's data, and putting it in the form that the paper asks its question of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.data.downloads import DOWNLOADS, Download
from cancerdash.data.read import read
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import InputError
from cancerdash.outcomes.classes import Classes
from cancerdash.papers.paper import Paper
from cancerdash.words import quoted

CELL_MEASUREMENTS = 30
NORMAL = ("nl", "n", "normal", "normal lung", "benign")
LUNG_SIZES, NORMAL_LUNGS = [6, 17, 20, 21, 139], 17
MOST_IMAGES = 1_500
TILES = "lc25000_tiles.csv"  # which tile each of LC25000's images was made from


def tumour_or_normal(cohort: Cohort) -> Cohort:
    """Some copies only number their classes, and there the normal one is known by its size."""
    outcome = cohort.outcome
    if len(outcome.labels) <= 2:
        return cohort
    sizes = np.bincount(outcome.y)
    normal = np.array([label.lower() in NORMAL for label in outcome.labels])
    if not normal.any() and sorted(sizes) == LUNG_SIZES:
        normal = sizes == NORMAL_LUNGS
    if not normal.any():
        raise InputError(
            f"The paper sets tumours against normal lung, but the classes of “{cohort.name}” are "
            f"{quoted(outcome.labels)}. Name the normal one “normal”."
        )
    return _with_outcome(cohort, Classes(outcome.name, (~normal[outcome.y]).astype(int), ("normal", "tumour")))


def _with_outcome(cohort: Cohort, outcome: Classes) -> Cohort:
    stale = cohort.outcome.findings(cohort.groups)
    findings = [finding for finding in cohort.findings if finding not in stale] + outcome.findings(cohort.groups)
    return replace(cohort, outcome=outcome, findings=tuple(findings))


def cells_only(cohort: Cohort) -> Cohort:
    kept = range(min(CELL_MEASUREMENTS, len(cohort.columns)))
    return replace(cohort, values=cohort.values[:, kept], columns=cohort.columns.take(kept))


def few_enough(cohort: Cohort) -> Cohort:
    if len(cohort) <= MOST_IMAGES:
        return cohort
    return cohort.take(np.sort(np.random.default_rng(0).choice(len(cohort), MOST_IMAGES, replace=False)))


@dataclass(frozen=True)
class Dataset:
    """It ships as the sample of its own name, unless it has a `download`."""

    download: Download | None = None
    files: tuple[str, ...] = ()  # what else it may be called in a folder
    adapted: Callable[[Cohort], Cohort] = lambda cohort: cohort
    input: str = "table"

    def within(self, folder: Path) -> list[Path]:
        known = self.download and self.download.within(folder)
        found = known or next((path for name in self.files for path in sorted(folder.rglob(name))), None)
        if found and self.input == "images":
            return [found, *found.parent.glob(TILES)]
        return [found] if found else []


DATASETS = {
    "wdbc": Dataset(files=("wdbc.data", "wdbc*.csv")),
    "wpbc": Dataset(files=("wpbc.data", "wpbc*.csv"), adapted=cells_only),
    "lung": Dataset(DOWNLOADS["lung-genes"], ("[Ll]ung*.arff", "[Ll]ung*.csv", "[Ll]ung*.tab"), tumour_or_normal),
    "relapse": Dataset(DOWNLOADS["breast-genes"]),
    "slides": Dataset(DOWNLOADS["lung-slides"], adapted=few_enough, input="images"),
}


def missing(paper: Paper) -> Download | None:
    """The download that the paper needs, if that is not here yet."""
    downloads = (DATASETS[name].download for name in paper.needs)
    return next((download for download in downloads if download and not download.on_disk()), None)


def cohorts_for(paper: Paper, given: Sequence[Path] = (), target: str | None = None) -> dict[str, Cohort]:
    """Each of the paper's data sets: from the `given` files or folder, else the sample or the download."""
    if len(given) == 1 and given[0].is_dir():
        found = {name: _read(files, target) for name, files in _in_folder(paper, given[0]).items()}
    elif len(paper.needs) > 1:  # the two Wisconsin sets, of which only one has a follow-up
        cohorts = (_read([path], target) for path in given)
        found = {"wpbc" if _is_followed_up(cohort) else "wdbc": cohort for cohort in cohorts}
    else:
        found = {paper.needs[0]: _read(given, target)} if given else {}
    return {name: _suited(name, found.get(name) or _read(_own_copy(name))) for name in paper.needs}


def _in_folder(paper: Paper, folder: Path) -> dict[str, list[Path]]:
    if found := {name: files for name in paper.needs if (files := DATASETS[name].within(folder))}:
        return found
    name, inside = paper.needs[0], list(folder.iterdir())
    if len(inside) == 1 and inside[0].is_file():
        return {name: inside}
    if DATASETS[name].input == "images":
        return {name: [folder]}
    raise InputError(f"Nothing in “{folder}” is named like this paper's data. Give the path of the file itself.")


def _own_copy(name: str) -> Sequence[str | Path]:
    if not (download := DATASETS[name].download):
        return [name]
    if path := download.on_disk():
        return DATASETS[name].within(path.parent)
    raise InputError(
        f"This paper needs {download.label}, which does not ship. "
        "Download it with `cancerdash samples --fetch`, or name your copy.",
        option="data",
    )


def _read(data: Sequence[str | Path], target: str | None = None) -> Cohort:
    return read(list(map(str, data)), Roles(target=target), Layout())[0]


def _is_followed_up(cohort: Cohort) -> bool:
    return bool(cohort.roles.time) or "wpbc" in cohort.name.lower()


def _suited(name: str, cohort: Cohort) -> Cohort:
    dataset = DATASETS[name]
    if cohort.input.kind != dataset.input:
        wanted, got = ("images", "a table") if dataset.input == "images" else ("a table", "images")
        raise InputError(f"This paper works on {wanted}, and “{cohort.name}” holds {got}.")
    cohort = dataset.adapted(cohort)
    cohort.outcome.check(cohort.groups)
    return cohort
