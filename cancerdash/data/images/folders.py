"""What the folders above images say: classes, perhaps patients, and a train, valid and test layout."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cancerdash.findings import Finding
from cancerdash.words import listing, quoted

_SPLIT = re.compile(r"(?i)(train|training|val|valid|validation|dev|test|testing)([-_ ]?(set|data|images))?")
FEWEST_PATIENT_FOLDERS = 6  # fewer are more likely subtypes or magnifications


@dataclass(frozen=True)
class Folders:
    """One text an image, which is "" where its path says nothing."""

    classes: list[str]
    patients: list[str]
    findings: list[Finding]


def folders_of(names: Sequence[str]) -> Folders:
    """The level of folders with the fewest names is the class, and one with many more is the patient."""
    paths = [name.split("/")[:-1] for name in names]
    splits = [next(filter(_SPLIT.fullmatch, path), "") for path in paths]
    paths = [[part.strip() for part in path if not _SPLIT.fullmatch(part)] for path in paths]
    depths = range(max(map(len, paths)))
    levels = [[path[depth] if depth < len(path) else "" for path in paths] for depth in depths]
    levels = [level for level in levels if level.count("") < len(level) / 2]
    varied = sorted((level for level in levels if _variety(level) > 1), key=_variety)
    blank = [""] * len(names)
    classes = varied[0] if varied else (levels[-1] if levels else blank)
    patients = varied[-1] if len(varied) > 1 and _variety(varied[-1]) >= FEWEST_PATIENT_FOLDERS else blank
    same = _same_classes(classes, splits)
    return Folders([same.get(name, name) for name in classes], patients, _findings(splits, same))


def _variety(level: Sequence[str]) -> int:
    return len(set(level) - {""})


def _same_classes(classes: Sequence[str], splits: Sequence[str]) -> dict[str, str]:
    """The shorter name of each class that is spelled out further in another split, as `cyst_stage2` for `cyst`."""
    seen_in = defaultdict(set)
    for name, split in zip(classes, splits, strict=True):
        seen_in[name].add(split)
    names = sorted(seen_in.keys() - {""}, key=lambda name: (len(name), name))
    same: dict[str, str] = {}
    for position, short in enumerate(names):
        longer = [name for name in names[position + 1 :] if re.match(rf"(?i){re.escape(short)}([\W_]|$)", name)]
        # Two names in one split are two classes.
        in_splits = [split for name in (short, *longer) for split in seen_in[name]]
        if short not in same and len(in_splits) == len(set(in_splits)):
            same |= dict.fromkeys(longer, short)
    return same


def _findings(splits: Sequence[str], same: dict[str, str]) -> list[Finding]:
    found = []
    if _variety(splits) > 1:
        message = (
            f"The folders {quoted(sorted(set(splits) - {''}))} are pooled and split anew, since a split made by hand "
            "often has one patient or picture on both sides."
        )
        found.append(Finding(kind="given-split", message=message))
    if same:
        pairs = listing(f"“{long}” as “{short}”" for long, short in same.items())
        found.append(Finding(kind="merged-classes", message=f"Class names differ between the splits. Read {pairs}."))
    return found
