"""What the risk models and the guidelines ask of the clinician. Nothing has a default: None is not yet answered."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, ValidationError

from cancerdash.errors import InputError, unknown

History = Literal["none", "outside the chest, over 5 years ago", "within 5 years", "in the chest, over 5 years ago"]
NO_CANCER, OLD_CANCER, RECENT_CANCER, CHEST_CANCER = get_args(History)
Type = Literal["solid", "part-solid", "ground glass"]
SOLID, PART_SOLID, GROUND_GLASS = get_args(Type)
Category = Literal["2", "3", "4A", "4B"]
ABBREVIATIONS = {"ground-glass": GROUND_GLASS, "old": OLD_CANCER, "recent": RECENT_CANCER, "chest": CHEST_CANCER}


def _term(title: str, description: str | None = None, **limits: Any) -> Any:
    return Field(None, title=title, description=description, **limits)


class PatientTerms(BaseModel, frozen=True, extra="forbid"):
    age: int | None = _term("Age", ge=0, le=120)
    female: bool | None = _term("Female")
    ever_smoked: bool | None = _term("Ever smoked")
    family_history: bool | None = _term("Lung cancer in the family")
    emphysema: bool | None = _term("Emphysema")
    earlier_cancer: History | None = _term("Earlier cancer")
    count: int | None = _term("Number of nodules", "All that you see in the scan, marked or not.", ge=1, le=1000)
    risk: Literal["low", "high"] | None = _term(
        "Risk of lung cancer", "Your judgement, from smoking, family history, spiculation and lobe. Low is under 5%."
    )
    screening: bool | None = _term("Screening scan")
    known_cancer: bool | None = _term("Known cancer")
    immunosuppressed: bool | None = _term("Immunosuppressed")
    incomplete: bool | None = _term("Incomplete scan, or infection")
    other_finding: bool | None = _term("Other significant finding")


class NoduleTerms(BaseModel, frozen=True, extra="forbid"):
    upper_lobe: bool | None = _term("Upper lobe")
    type: Type | None = _term("Type")
    spiculated: bool | None = _term("Spiculated")
    benign_calcification: bool | None = _term("Benign calcification", "Complete, central, ring or popcorn; or fat.")
    perifissural: bool | None = _term("Perifissural", "Smooth, and lens-shaped or triangular, on a fissure.")
    juxtapleural: bool | None = _term("Juxtapleural", "Smooth, and oval, lens-shaped or triangular, on the pleura.")
    worrying: bool | None = _term("Worrying features", "Such as spiculation or enlarged lymph nodes.")
    prior_category: Category | None = _term("Earlier category")
    slow_growth: bool | None = _term("Slow growth over several screens")
    proven_benign: bool | None = _term("Proven benign")
    category: Category | None = _term("Your category", "Lung-RADS does not settle this case.")
    pet: Literal["absent", "faint", "moderate", "intense"] | None = _term(
        "PET uptake", "Absent is like lung, faint is up to the blood pool, moderate above it, and intense far above."
    )
    brock: float | None = _term("Brock probability", ge=0, le=1)
    mayo: float | None = _term("Mayo probability", ge=0, le=1)


class Terms(NoduleTerms, PatientTerms, frozen=True):
    """The answers about a patient and one of their nodules."""


LABELS = {name: str(term.title) for name, term in Terms.model_fields.items()}


def choices_of(name: str) -> tuple[Any, ...]:
    """What a term may be. A number has no choices."""
    kind = get_args(Terms.model_fields[name].annotation)[0]
    return (True, False) if kind is bool else get_args(kind)


def checked(answers: Mapping[str, Any]) -> dict[str, Any]:
    """Answers as a person types them, such as `ever-smoked` and `yes`, under their terms' names and types."""
    typed = {}
    for key, value in answers.items():
        name = key.strip().lower().replace("-", "_")
        if name not in LABELS:
            raise InputError(str(unknown("answer", key, LABELS)), option="patient")
        spelt = {str(choice).lower(): choice for choice in choices_of(name)} | ABBREVIATIONS
        typed[name] = spelt.get(str(value).strip().lower(), value)
    try:
        return Terms(**typed).model_dump(exclude_none=True)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        allowed = "Give yes or no" if choices_of(name) == (True, False) else problem["msg"].replace("Input", "It")
        raise InputError(f"{LABELS[name]} cannot be “{typed[name]}”. {allowed}.", option="patient") from None


def worded(answers: Mapping[str, Any]) -> str:
    """Such as `age: 67; ever smoked: yes`."""
    said = {name: ("yes" if value else "no") if isinstance(value, bool) else value for name, value in answers.items()}
    return "; ".join(f"{LABELS[name].lower()}: {said[name]}" for name in LABELS if name in said)
