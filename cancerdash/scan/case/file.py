"""The case file: the marks and answers, with no pixels, identifiers or dates. It reopens with its scan.

It holds where each mark is and what the clinician said of it. Outlines are made again from the scan.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from cancerdash.errors import InputError
from cancerdash.scan.case import summary
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.compare import MOST_DAYS
from cancerdash.scan.case.guidelines import GUIDELINES
from cancerdash.scan.case.nodule import LARGEST_MM, SIZES, Caliper, Nodule
from cancerdash.scan.case.terms import NoduleTerms, PatientTerms
from cancerdash.scan.spot import MODEL_VERSION
from cancerdash.scan.volume import Geometry, Place, Volume

FORMAT, MOST_BYTES, MOST_MARKS = 1, 10_000_000, 1000


class SavedEarlier(BaseModel):
    scan: str
    days: int | None = Field(ge=1, le=MOST_DAYS)


class SavedMark(BaseModel, allow_inf_nan=False):
    place: Place
    state: Literal["suggested", "accepted", "dismissed"]
    confidence: float | None
    sizes: dict[Annotated[str, Field(pattern=f"^({'|'.join(SIZES)})$")], Annotated[float, Field(gt=0, le=LARGEST_MM)]]
    answers: NoduleTerms
    calipers: list[Caliper]
    paired: Place | Literal["new", "unknown"] | None


class CaseFile(BaseModel):
    cancerdash_case: int  # the format
    model_version: str
    scan: str  # its fingerprint
    geometry: Geometry
    is_searched: bool
    patient: PatientTerms
    guideline: str | None = Field(pattern=f"^({'|'.join(GUIDELINES)})$")
    marks: list[SavedMark] = Field(max_length=MOST_MARKS)
    earlier: SavedEarlier | None
    # For people and other programs. They are worked out afresh on opening.
    nodules: list[dict[str, Any]] = []
    follow_up: dict[str, Any] | None = None

    @classmethod
    def of(cls, case: Case) -> "CaseFile":
        described = summary.describe(case)
        return cls(
            cancerdash_case=FORMAT,
            model_version=MODEL_VERSION,
            scan=case.volume.fingerprint,
            geometry=case.volume.given,
            is_searched=case.is_searched,
            patient=PatientTerms(**case.patient),
            guideline=case.guideline,
            marks=[_saved(mark) for mark in case.marks],
            earlier=_earlier(case),
            nodules=described["nodules"],
            follow_up=described.get("follow_up"),
        )

    @classmethod
    def read(cls, name: str, data: bytes) -> "CaseFile":
        try:
            saved = cls.model_validate_json(data[:MOST_BYTES].removeprefix(b"\xef\xbb\xbf"))
        except ValidationError:
            raise InputError(f"“{name}” is not a case file that this version can read, or is damaged.") from None
        if saved.cancerdash_case > FORMAT:
            raise InputError(f"“{name}” was saved by a later version of cancerdash. Upgrade to open it.")
        return saved

    def reopened(self, volume: Volume) -> Case:
        """Pairings that were made by hand return when the same earlier scan is opened."""
        from cancerdash.scan.assess import assess

        if volume.fingerprint != self.scan:
            raise InputError("The case file was saved from another scan. Open it together with its own.")
        case = Case(volume, patient=self.patient.model_dump(exclude_none=True), guideline=self.guideline)
        case.is_searched = self.is_searched
        for saved in self.marks:
            found = replace(assess(volume, volume.nearest(np.array(saved.place))), confidence=saved.confidence)
            answers, sizes = saved.answers.model_dump(exclude_none=True), dict(saved.sizes)
            case.marks.append(Nodule(found, saved.state, sizes, answers, saved.calipers[:2], saved.paired))
        if self.earlier:
            case.last_earlier = (self.earlier.scan, self.earlier.days)
        if self.model_version != MODEL_VERSION:
            case.notes.append("The case was saved with another version of the model, and has been measured again.")
        return case


def _saved(mark: Nodule) -> SavedMark:
    return SavedMark(
        place=mark.found.clicked or mark.found.place,
        state=mark.state,
        confidence=mark.found.confidence,
        sizes=mark.sizes,
        answers=NoduleTerms(**mark.answers),
        calipers=mark.calipers,
        paired=mark.paired,
    )


def _earlier(case: Case) -> SavedEarlier | None:
    scan, days = (case.comparison.earlier.fingerprint, case.comparison.days) if case.comparison else case.last_earlier
    return SavedEarlier(scan=scan, days=days) if scan else None
