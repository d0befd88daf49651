"""What the three guidelines share: asking for answers, and letting the worst nodule govern."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cancerdash.scan.case.change import Change
from cancerdash.scan.case.terms import LABELS, SOLID, PatientTerms, Terms
from cancerdash.scan.spot import AN_AID, Spot
from cancerdash.words import listing

NOT_APPLICABLE = "not-applicable"


class Step(NamedTuple):
    code: str
    rule: str  # the one that led there
    action: str = ""  # where it says more than the code's own wording


class MissingAnswersError(Exception):
    """Names the terms without which a rule cannot go on, and the most urgent code that they could lead to."""

    def __init__(self, *names: str, at_worst: str = "") -> None:
        super().__init__(*names)
        self.at_worst = at_worst


@dataclass
class Interview:
    """The answers given, and a record of what a guideline has asked. It asks only what bears on this case."""

    terms: Terms
    asked: dict[str, None] = field(default_factory=dict)
    provided: dict[str, str] = field(default_factory=dict)  # for each unanswered term, what the step rests on

    def optional(self, name: str, condition: str = "") -> Any:
        """An exception to the usual rule. Until it is answered, the step is given on the stated condition."""
        self.asked[name] = None
        if (answer := getattr(self.terms, name)) is None and condition:
            self.provided[name] = condition
        return answer

    def required(self, *names: str, at_worst: str = "") -> Any:
        """The first one's answer, once they all have one."""
        if missing := [name for name in names if self.optional(name) is None]:
            raise MissingAnswersError(*missing, at_worst=at_worst)
        return self.optional(names[0])


@dataclass(kw_only=True)
class Lesion(Interview):
    """One nodule, as a guideline sees it."""

    spot: Spot
    change: Change | None  # None without an earlier scan
    count: int  # of nodules in the scan

    @property
    def type(self) -> str:
        self.optional("type")
        return self.spot.type or (SOLID if self.spot.is_mass else self.required("type"))

    @property
    def solid_mm(self) -> float:
        if self.spot.solid_mm is None:
            raise MissingAnswersError("solid_mm")
        return self.spot.solid_mm

    @property
    def is_new(self) -> bool:
        return self.change is not None and self.change.status == "new"

    @property
    def before(self) -> Spot | None:
        return self.change.before if self.change else None

    @property
    def days(self) -> int:
        if not self.change or not self.change.days:
            raise MissingAnswersError("days")
        return self.change.days

    def has_benign_calcification(self) -> bool:
        return bool(self.optional("benign_calcification", "it has no benign calcification or fat"))

    def is_perifissural(self) -> bool:
        return bool(self.optional("perifissural", "it is not a typical perifissural nodule"))

    def is_pleural(self) -> bool:
        return self.is_perifissural() or bool(self.optional("juxtapleural", "it is not a smooth juxtapleural one"))


@dataclass(frozen=True)
class FollowUp:
    """A guideline's next step. There is no `code` while it `needs` answers."""

    guideline: "Guideline"
    code: str | None = None
    action: str = ""
    rule: str = ""
    nodule: int | None = None  # the number of the one that governs
    needs: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()
    asked: Mapping[int | None, tuple[str, ...]] = field(default_factory=dict)  # by nodule; None is the patient

    @property
    def credit(self) -> str:
        return f"{self.guideline.credit} This program's reading of it is not endorsed by its owner."

    @property
    def basis(self) -> str:
        return f"Nodule {self.nodule}: {self.rule}." if self.nodule and self.rule else self.rule

    @property
    def conditions(self) -> str:
        return f"This holds provided that {listing(self.provided, most=12)}." if self.provided else ""

    @property
    def advice(self) -> str:
        return " ".join(filter(None, [self.action, self.basis, self.conditions]))


@dataclass(frozen=True)
class Guideline:
    label: str
    credit: str
    actions: Mapping[str, str]  # by code, from the least urgent to the most
    scope: Callable[[Interview], Step | None]  # a step that the patient alone decides
    rule: Callable[[Lesion], Step]
    no_nodule: str = NOT_APPLICABLE  # its code

    def follow_up(self, patient: Mapping[str, Any], lesions: Mapping[int, Lesion]) -> FollowUp:
        """`lesions` are by their numbers in the case's list."""
        general = Interview(Terms(**patient))
        interviews: dict[int | None, Interview] = {None: general, **lesions}  # type: ignore[dict-item]
        actions = {NOT_APPLICABLE: f"{self.label} does not apply.", **self.actions}
        urgency = {code: rank for rank, code in enumerate(actions)}
        steps: dict[int | None, Step] = {}
        open_ones: dict[int | None, MissingAnswersError] = {}

        def ask(number: int | None, rule: Callable[[Any], Step | None]) -> None:
            try:
                if step := rule(interviews[number]):
                    steps[number] = step
            except MissingAnswersError as missing:
                open_ones[number] = missing.with_traceback(None)

        ask(None, self.scope)
        for number in () if steps else lesions:
            ask(number, self.rule)
        asked = {number: tuple(interview.asked) for number, interview in interviews.items()}
        reached = max((urgency[step.code] for step in steps.values()), default=-1)
        needs = [
            _named(name, number)
            for number, missing in open_ones.items()
            for name in missing.args
            if urgency.get(missing.at_worst, len(actions)) > reached  # or else another nodule governs anyway
        ]
        if needs:
            return replace(self.waiting(*dict.fromkeys(needs)), asked=asked)
        steps = steps or {None: Step(self.no_nodule, f"No nodule is marked. {AN_AID}")}
        worst = max(steps, key=lambda number: urgency[steps[number].code])
        code, rule, action = steps[worst]
        provided = () if code == NOT_APPLICABLE else tuple((general.provided | interviews[worst].provided).values())
        if "other_finding" in general.asked and general.terms.other_finding:
            action = f"{action or actions[code]} Modifier S: the other finding needs its own follow-up."
        return FollowUp(self, code, action or actions[code], rule, worst, provided=provided, asked=asked)

    def waiting(self, *needs: str) -> FollowUp:
        return FollowUp(self, action=f"{self.label} still needs {listing(needs, most=12)}.", needs=needs)


def _named(name: str, number: int | None) -> str:
    if name == "days":
        return "the days between the scans"
    label = "the solid part's diameter" if name == "solid_mm" else f"“{LABELS[name]}”"
    return label if name in PatientTerms.model_fields else f"{label} of nodule {number}"


def rounded(mm: float, digits: int = 0) -> float:
    """Halves go up, as the guidelines have it, and binary fractions do not decide."""
    return math.floor(mm * 10**digits + 0.5 + 1e-9) / 10**digits


def band(value: float, edges: Sequence[float]) -> tuple[int, str]:
    """How many of the rising `edges` the value reaches, and that band in words."""
    reached = sum(value >= edge for edge in edges)
    if reached == 0:
        return 0, f"under {edges[0]:g}"
    low = edges[reached - 1]
    return reached, f"{low:g} or more" if reached == len(edges) else f"{low:g} to under {edges[reached]:g}"
