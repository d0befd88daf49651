"""One patient's scan, with its nodules, the clinician's answers and the earlier scan."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.case.change import Change, Pairing
from cancerdash.scan.case.compare import NOT_ALIGNED, Comparison, check_comparable
from cancerdash.scan.case.guidelines import GUIDELINES
from cancerdash.scan.case.guidelines.guideline import FollowUp, Lesion
from cancerdash.scan.case.nodule import Caliper, Nodule
from cancerdash.scan.case.risk import Risk, brock, mayo
from cancerdash.scan.case.terms import Terms
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Volume

CALIPER_REACH = 0.75  # long diameters from a nodule's middle, within which a line is taken to measure it


@dataclass(eq=False)
class Case:
    """What is known of one chest CT. `assess_scan` makes one, and so does the Scan screen.

    Attributes:
        volume: The scan, in Hounsfield units.
        marks: Everything that was suggested or pointed at, best first. `nodules` is the list that a user sees.
        patient: The clinician's answers about the patient, such as `age`.
        guideline: "fleischner", "lung-rads", "bts" or None.
        comparison: The earlier scan and its alignment, if there is one.
        is_reviewed: Whether a clinician is going through the marks, so that only those they accept count.
    """

    volume: Volume
    marks: list[Nodule] = field(default_factory=list)
    patient: dict[str, Any] = field(default_factory=dict)
    guideline: str | None = None
    comparison: Comparison | None = None
    is_reviewed: bool = True
    is_searched: bool = False
    series: tuple[str, ...] = ()  # the labels of all that the files held, with this one's first
    notes: list[str] = field(default_factory=list)  # cautions about the case itself
    last_earlier: tuple[str, int | None] = ("", None)  # the fingerprint and the days that its case file gave

    @property
    def nodules(self) -> list[Nodule]:
        """The marks that are neither doubtful nor dismissed. Their numbers count from 1."""
        return [mark for mark in self.marks if mark.state != "dismissed" and not mark.spot.is_doubtful]

    @property
    def doubtful(self) -> list[Nodule]:
        return [mark for mark in self.marks if mark.state != "dismissed" and mark.spot.is_doubtful]

    @property
    def counted(self) -> dict[int, Nodule]:
        """The nodules that a guideline goes by, under their numbers."""
        return {
            number: nodule
            for number, nodule in enumerate(self.nodules, 1)
            if nodule.is_measured and (nodule.state == "accepted" or not self.is_reviewed)
        }

    @property
    def cautions(self) -> list[str]:
        cautions = [*self.volume.cautions, *self.notes]
        if not self.volume.scale_known:
            cautions.append("The scale is unknown, so every size and suspicion is an estimate.")
        if self.comparison:
            earlier = self.comparison.earlier
            cautions += [f"Earlier scan: {caution}" for caution in earlier.cautions if caution not in cautions]
            if not self.comparison.alignment:
                cautions.append(NOT_ALIGNED)
            elif not 2 / 3 < earlier.step_mm / self.volume.step_mm < 3 / 2:
                cautions.append("The two scans' slices differ in thickness, which adds to the error of a change.")
        return cautions

    # Torch is imported only where it is used, so that the scan is on the screen before it has loaded.
    def search(self) -> None:
        """Add the model's suggestions, except where there is a mark already."""
        from cancerdash.scan.assess import suggest

        spots = suggest(self.volume)
        self.marks[:0] = [Nodule(spot) for spot in spots if not self.mark_at(spot.place)]
        self.is_searched = True

    def mark(self, place: Place) -> Nodule:
        """Accept the lesion at a place. A refusal is a mark too, until the next one, unless it is measured by hand."""
        from cancerdash.scan.assess import assess

        self.marks = [mark for mark in self.marks if mark.is_measured or mark.calipers]
        spot = assess(self.volume, place)
        nodule = self.mark_at(spot.place)
        if nodule is None:
            self.marks.append(nodule := Nodule(spot))
        nodule.state = "accepted"
        return nodule

    def measure(self, line: Caliper) -> Nodule:
        """Give a caliper line to the mark that it crosses, which is made if there is none."""
        middle = Place(line.slice, *np.mean([line.start, line.end], axis=0).tolist())
        length = float(np.linalg.norm(line.span_mm(self.volume.pixel_mm)))

        def reach(mark: Nodule) -> float:
            apart = self.volume.to_patient(middle) - self.volume.to_patient(mark.found.place)
            return float(np.linalg.norm(apart)) / (mark.spot.long_mm or length)

        near = [mark for mark in self.marks if mark.state != "dismissed" and reach(mark) < CALIPER_REACH]
        nodule = min(near, key=reach) if near else self.mark(middle)
        nodule.draw(line)
        return nodule

    def mark_at(self, place: Place) -> Nodule | None:
        from cancerdash.scan.assess import covers

        return next((mark for mark in self.marks if covers(self.volume, mark.spot, place, 0.5)), None)

    def carried_to(self, volume: Volume, locate: Callable[[Place], Array]) -> "Case":
        """The clinician's work on another reading of this patient's scan. `locate` gives a place in that one."""
        from cancerdash.scan.assess import assess

        case = Case(volume, patient=self.patient, guideline=self.guideline)
        for mark in self.marks:
            is_touched = mark.state != "suggested" or mark.sizes or mark.answers
            if is_touched and volume.covers(place := locate(mark.found.place)):
                found = assess(volume, volume.nearest(place))
                case.marks.append(Nodule(found, mark.state, dict(mark.sizes), mark.answers))
        return case

    def compare(self, earlier: Volume, days: int | None = None, same_patient: bool = False) -> None:
        """Align an earlier scan, pair the nodules, and look in this scan for any that only the earlier one suggests."""
        days_apart = check_comparable(self.volume, earlier, days, same_patient)
        comparison = Comparison.of(self.volume, earlier, days_apart, [nodule.found for nodule in self.nodules])
        pairings = {mark: comparison.look_back(mark.spot) for mark in self.nodules if mark.is_measured}
        paired = [pairing.spot for pairing in pairings.values()]
        for spot in comparison.suggested:
            if spot.is_doubtful or any(spot is other for other in paired):
                continue
            ahead = comparison.look_ahead(spot, [mark.found for mark in self.marks])
            if ahead.spot is None:
                comparison.lost.append((spot, ahead))
            elif self.is_searched:
                mark = self.mark_at(ahead.spot.place)
                if mark is None:
                    self.marks.append(mark := Nodule(ahead.spot))
                if mark not in pairings:  # it was missed or doubted here, but the earlier scan speaks for it
                    mark.found, pairings[mark] = replace(mark.found, confidence=spot.confidence), Pairing(spot)
        is_as_saved = earlier.fingerprint == self.last_earlier[0]
        if is_as_saved and days is None:
            comparison.days = self.last_earlier[1] or comparison.days
        for mark in self.marks:
            mark.paired = mark.paired if is_as_saved else None
            mark.pairing = None if mark.paired else pairings.get(mark)
        self.comparison = comparison

    def pair(self, nodule: Nodule, word: Place | Literal["new", "unknown"] | None) -> None:
        """Mend a pairing, with the nodule's place in the earlier scan. None leaves it to the alignment again."""
        if isinstance(word, Place) and not self._pairing(nodule, word).spot:
            raise InputError("No nodule could be measured at that place of the earlier scan, so the pairing stands.")
        nodule.paired, nodule.pairing = word, None

    def _pairing(self, nodule: Nodule, word: Place | str | None) -> Pairing:
        assert self.comparison
        if word is None:
            return self.comparison.look_back(nodule.spot)
        if isinstance(word, Place):
            return self.comparison.look_at(word)
        return Pairing() if word == "new" else Pairing(unknown="the clinician could not tell")

    def change(self, nodule: Nodule) -> Change | None:
        """Since the earlier scan, if there is one."""
        if self.comparison is None or not nodule.is_measured:
            return None
        nodule.pairing = nodule.pairing or self._pairing(nodule, nodule.paired)
        return Change.of(nodule.spot, nodule.pairing, self.comparison.days)

    @property
    def lost(self) -> list[tuple[Spot, Pairing]]:
        """The earlier scan's nodules that are gone, or whose fate is unknown, and that nobody has paired by hand."""
        if self.comparison is None:
            return []
        from cancerdash.scan.assess import covers

        earlier = self.comparison.earlier
        places = [mark.pairing.spot.place for mark in self.nodules if mark.pairing and mark.pairing.spot]
        return [lost for lost in self.comparison.lost if not any(covers(earlier, lost[0], at, 0.5) for at in places)]

    def terms(self, nodule: Nodule) -> Terms:
        return Terms(**self.patient, **nodule.answers)

    def risks(self, nodule: Nodule) -> list[Risk]:
        """Brock's and Mayo's."""
        terms, spot = self.terms(nodule), nodule.spot
        return [brock(terms, spot.long_mm, spot.diameter_mm), mayo(terms, spot.diameter_mm)]

    @property
    def follow_up(self) -> FollowUp | None:
        """The next step by the chosen guideline."""
        if self.guideline is None:
            return None
        guideline, counted = GUIDELINES[self.guideline], self.counted
        if not self.volume.scale_known:
            return guideline.waiting("the scan's scale")
        if self.is_reviewed and not counted and any(nodule.is_measured for nodule in self.nodules):
            return guideline.waiting("you to accept or dismiss the suggestions")
        count = max(len(counted), self.patient.get("count", 0))
        lesions = {
            number: Lesion(self.terms(nodule), spot=nodule.spot, change=self.change(nodule), count=count)
            for number, nodule in counted.items()
        }
        return guideline.follow_up(self.patient, lesions)
