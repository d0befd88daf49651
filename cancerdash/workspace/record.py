"""A stored study's index."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field

from cancerdash import __version__
from cancerdash.data.cohort import Cohort
from cancerdash.study.appraisal import Appraisal
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stages, digest
from cancerdash.study.summary import Summary
from cancerdash.words import listing
from cancerdash.workspace.files import FORMAT

Key = Annotated[str, Field(pattern="^[0-9a-f]+$")]  # it becomes a file name
MOST_TITLE_LETTERS = 120


class FoldKeys(BaseModel):
    steps: list[Key]
    models: dict[str, Key]

    @classmethod
    def of(cls, fold: Stages) -> "FoldKeys":
        return cls(steps=[stage.key for stage in fold.steps], models={name: s.key for name, s in fold.models.items()})


class Version(BaseModel):
    format: int = FORMAT


class Record(Version):
    """One that has only begun has no summary."""

    cancerdash: str = __version__
    name: str
    title: str = ""
    created: datetime
    recipe: dict[str, Any]
    options: dict[str, Any] = {}  # how the data was read
    cohort: Key
    outcomes: str = ""  # a hash of the rows' outcomes, which stays the same when the columns change
    not_features: list[str] = []  # the cohort's columns that the validation set aside
    splits: Key | None = None
    folds: list[FoldKeys] = []  # the last is the fit on all rows
    summary: Summary | None = None
    appraisal: Appraisal = Appraisal()
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(cls, cohort: Cohort, recipe: Recipe, earlier: Sequence["Record"] = ()) -> "Record":
        """Of a study that begins now. Its title sets it apart from the `earlier` ones, which come newest first."""
        record = cls(
            name=cohort.name,
            created=datetime.now().astimezone(),
            recipe=recipe.model_dump(mode="json"),
            options=cohort.roles.model_dump(mode="json") | cohort.layout.model_dump(mode="json"),
            cohort=cohort.fingerprint,
            outcomes=digest([cohort.name, cohort.outcome.name, cohort.outcome.y.tobytes()]),
        )
        siblings = [other for other in earlier if other.name == record.name]
        apart = record._changes_from(siblings[0]) if siblings else ""
        record.title = title = f"{record.name} · {apart or record.methods}"[:MOST_TITLE_LETTERS]
        number = 1
        while any(other.title == record.title for other in siblings):
            number += 1
            record.title = f"{title} ({number})"
        return record

    @property
    def methods(self) -> str:
        steps = [*(self.recipe.get("select") or ()), *(self.recipe.get("models") or ())]
        return self.recipe.get("vary") or listing(steps, most=4)

    def has_patients_of(self, other: "Record") -> bool:
        return self.cohort == other.cohort or (bool(self.outcomes) and self.outcomes == other.outcomes)

    def _changes_from(self, other: "Record") -> str:
        before = other.recipe | (other.options or self.options)
        changed = {name: now for name, now in (self.recipe | self.options).items() if now != before.get(name)}
        return " · ".join(_in_words(name, value) for name, value in sorted(changed.items(), key=lambda c: not c[1]))


def _in_words(option: str, value: Any) -> str:
    option = option.replace("_", " ")
    if not value and not isinstance(value, int):
        return f"no {option}"
    return f"{option} {listing(value, most=4) if isinstance(value, list | dict) else value}"
