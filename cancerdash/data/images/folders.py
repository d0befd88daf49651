"""What the folders above images say: classes, perhaps patients, and a train, valid and test layout."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding, Question
from cancerdash.words import listing, quoted

_SPLIT = re.compile(r"(?i)(train|training|val|valid|validation|dev|test|testing)([-_ ]?(set|data|images))?")
_PATIENT = re.compile(r"(?i)(patient|subject|case|pt|p)[-_ ]?\d+")
FEWEST_PATIENT_FOLDERS = 6  # fewer are more likely subtypes or magnifications
MOST_CLASS_FOLDERS = 20  # where another level could be the classes


@dataclass(frozen=True)
class Folders:
    """One text an image, which is "" where its path says nothing."""

    classes: list[str]
    patients: list[str]
    others: dict[int, list[str]]  # the remaining levels, by their number
    findings: list[Finding]
    questions: list[Question]


def folders_of(names: Sequence[str], class_level: int | None = None) -> Folders:
    """Levels count from 1 at the top. Folders that hold every image, and train, valid and test, are not counted."""
    paths = [name.split("/")[:-1] for name in names]
    splits = [next(filter(_SPLIT.fullmatch, path), "") for path in paths]
    paths = [[part.strip() for part in path if not _SPLIT.fullmatch(part)] for path in paths]
    depths = range(max(map(len, paths)))
    filled = [[path[depth] if depth < len(path) else "" for path in paths] for depth in depths]
    filled = [level for level in filled if level.count("") < len(level) / 2]
    levels = dict(enumerate((level for level in filled if _variety(level) > 1), 1))
    if class_level is not None and class_level not in levels:
        choices = listing(f"{number} ({_some(level)})" for number, level in levels.items()) or "none"
        raise InputError(f"There is no level {class_level} of folders. The levels are: {choices}.", "class_level")

    by_variety = sorted(levels, key=lambda number: _variety(levels[number]))
    possible = [number for number in levels if not _are_patients(levels[number])] or by_variety[:1]
    chosen = class_level or next(iter(possible), 0)
    blank = [""] * len(names)
    classes = levels.pop(chosen) if chosen else next(reversed(filled), blank)
    questions = []
    if len(possible) > 1 and not class_level:
        questions.append(_which_level({number: levels.get(number, classes) for number in possible}))
    numerous = [n for n in by_variety if n in levels and (n not in possible or _could_be_patients(levels[n]))]
    patients = levels.pop(numerous[-1]) if numerous else blank
    same = _same_classes(classes, splits)
    return Folders([same.get(name, name) for name in classes], patients, levels, _findings(splits, same), questions)


def _could_be_patients(level: Sequence[str]) -> bool:
    return _variety(level) >= FEWEST_PATIENT_FOLDERS


def _are_patients(level: Sequence[str]) -> bool:
    names = set(level) - {""}
    numbered = _could_be_patients(level) and all(re.search(r"\d", name) for name in names)
    return numbered or len(names) > MOST_CLASS_FOLDERS or all(map(_PATIENT.fullmatch, names))


def _some(level: Sequence[str]) -> str:
    return listing(sorted(set(level) - {""}), most=4)


def _which_level(levels: dict[int, list[str]]) -> Question:
    answers = (
        Answer(label=_some(level), evidence=f"Level {number} of the folders.", options={"class_level": number})
        for number, level in levels.items()
    )
    message = "Which folders are the classes? More than one level could be."
    return Question(about="classes", message=message, option="class_level", answers=tuple(answers))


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
