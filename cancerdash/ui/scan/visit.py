"""The scan that a visitor has open. It lives in their draft, in memory, and nowhere else."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cancerdash.errors import InputError
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.case.opening import new_case
from cancerdash.scan.formats.read import chest
from cancerdash.scan.volume import Series, Volume
from cancerdash.ui import draft


def _key() -> str:
    return secrets.token_hex(4)


@dataclass(eq=False)
class Earlier:
    """An earlier scan that is yet to be compared."""

    volume: Volume
    days: int | None = None
    same_patient: bool = False


@dataclass(eq=False)
class Visit:
    series: Sequence[Series]
    chosen: int
    cases: dict[int, Case]  # of each series that has been shown, so that going back to one finds it as it was
    earlier: Earlier | None = None
    selected: Nodule | None = None
    choices: int = 0  # how often a mark was chosen; each time, the viewer goes to it
    key: str = field(default_factory=_key)  # of what is on screen, and of its widgets

    @property
    def case(self) -> Case:
        return self.cases[self.chosen]

    def select(self, nodule: Nodule | None) -> None:
        self.selected = nodule
        self.choices += 1

    def choose_series(self, number: int) -> None:
        """Marks and answers follow to another series of the same patient's visit, and to no other."""
        old = self.case
        if number not in self.cases:
            case = new_case(self.series, None, series=number + 1)[1]
            before, now = old.volume, case.volume
            if now.frames and before.frames and (now.patient, now.taken) == (before.patient, before.taken):
                case = old.carried_to(now, lambda place: now.from_patient(before.to_patient(place)))
            self.cases[number] = case
        self.chosen = number
        self._shown_after(old, same_visit=self.case.patient is old.patient)

    def give(self, **geometry: Any) -> None:
        """Read the file again, with a scale or sides that the visitor has given."""
        old = self.case
        volume = chest(self.series[self.chosen], old.volume.given._replace(**geometry))
        self.cases[self.chosen] = old.carried_to(
            volume, lambda place: np.array(volume.place(**old.volume.stored(place)._asdict()))
        )
        ratio = float(volume.pixel_mm[0] / old.volume.pixel_mm[0])
        for mark in self.case.marks:  # what was measured on the picture changes with its scale
            mark.sizes = {name: round(mm * ratio, 1) for name, mm in mark.sizes.items()}
        self._shown_after(old, same_visit=True)

    def _shown_after(self, old: Case, same_visit: bool) -> None:
        self.key, self.earlier = _key(), self.earlier if same_visit else None
        if same_visit and old.comparison and not self.case.comparison:
            self.earlier = Earlier(old.comparison.earlier, old.comparison.days, same_patient=True)
        self.select(next(iter(self.case.nodules), None))


@dataclass(eq=False)
class Desk:
    """The Scan screen's part of the draft."""

    visit: Visit | None = None
    uploads: int = 0  # each one closes the popovers, by changing their keys
    refusal: str = ""  # of the last upload
    slip: str = ""  # why the last thing typed or clicked was not taken


def desk() -> Desk:
    return draft.part(Desk)


def acting(visit: Visit, act: Callable[..., object], *given: Any) -> Callable[..., None]:
    """A widget's callback, which does nothing once another scan is shown.

    Callbacks outlive the scan that they were made for, so `act` is handed the visit and must not hold it.
    """
    key = visit.key

    def callback(*arguments: Any) -> None:
        if (current := desk().visit) and current.key == key:
            desk().refusal = ""
            try:
                act(current, *given, *arguments)
            except InputError as error:
                desk().slip = str(error)

    return callback
