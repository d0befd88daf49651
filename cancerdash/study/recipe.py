"""What to do with a cohort, as validated plain data."""

import tomllib
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np
import tomli_w
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split, hold_out, k_fold
from cancerdash.errors import InputError, unknown
from cancerdash.methods.catalogue import NOUNS, Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Shape
from cancerdash.words import count, listing

FOLDS, FEWER_FOLDS = 10, 5


def _steps(given: Any) -> Any:
    steps = [given] if isinstance(given, str) else given
    return [step for step in steps if step != "none"] if isinstance(steps, list | tuple) else steps


Steps = Annotated[tuple[str, ...] | None, BeforeValidator(_steps)]


class Contender(NamedTuple):
    """A model on the leaderboard, and the search that tunes it if there is one."""

    step: Step
    tuner: Step | None = None

    @property
    def label(self) -> str:
        return f"{self.step.label} + {self.tuner.method.name.upper()}" if self.tuner else self.step.label


class Recipe(BaseModel, frozen=True, extra="forbid"):
    """Steps are `name` or `name:key=value,…`. Whatever is left as None is chosen to suit the data's shape."""

    prepare: Steps = None
    select: Steps = None
    models: Steps = None
    tune: Steps = None
    folds: int | None = Field(default=None, ge=2, le=1000)
    holdout: float | None = Field(default=None, gt=0, lt=1)  # the share of rows to hold out, in place of folds
    repeats: int = Field(default=1, ge=1, le=100)
    seed: int = Field(default=0, ge=0)

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                raise unknown("recipe option", name, Recipe.model_fields) from None
            expected = problem["msg"].removeprefix("Input ")
            raise InputError(f"The recipe's “{name}” {expected}, not “{problem['input']}”.") from None
        if self.models == ():
            raise InputError(f"Choose at least one model from {listing(methods_of('model'), most=20)}.")
        if self.folds and self.holdout:
            raise InputError("Give either folds or a share to hold out, not both.")
        for kind in NOUNS:
            self.steps(kind)

    @classmethod
    def from_toml(cls, text: str) -> "Recipe":
        try:
            return cls(**tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"The recipe is not valid TOML: {error}.") from None

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))

    def changed(self, **fields: Any) -> "Recipe":
        return Recipe(**self.model_dump() | fields)

    def steps(self, kind: Kind) -> list[Step]:
        return [Step.parse(kind, text) for text in getattr(self, field_of(kind)) or ()]

    @property
    def shared_steps(self) -> list[Step]:
        return [*self.steps("prepare"), *self.steps("select")]

    @property
    def contenders(self) -> dict[str, Contender]:
        """Each model under its text as typed, followed by its tuned versions, as in `svm+gwo`."""
        found = {}
        for text, step in zip(self.models or (), self.steps("model"), strict=True):
            found[text] = Contender(step)
            for tuner in self.steps("tune"):
                if step.open_settings or (tuner.value("features") and not step.members):
                    found[f"{text}+{tuner.method.name}"] = Contender(step, tuner)
        return found

    def for_cohort(self, cohort: Cohort) -> "Recipe":
        """This recipe with every default filled in, once it is known to suit the cohort."""
        cohort.outcome.check(cohort.groups)
        shape, filled = shape_of(cohort), {}
        for kind in NOUNS:
            given = self._preparation(shape) if kind == "prepare" else getattr(self, field_of(kind))
            filled[field_of(kind)] = default_steps(kind, shape) if given is None else given
            shape = shape_after(kind, filled[field_of(kind)], shape)
        patients = len(np.unique(cohort.groups))
        if self.folds and self.folds > patients:
            raise InputError(f"{self.folds} folds need more than {count(patients, 'patient')}. Use fewer folds.")
        return self.changed(**filled, folds=None if self.holdout else self.folds or default_folds(cohort))

    def _preparation(self, shape: Shape) -> tuple[str, ...]:
        """The steps given, or the defaults. Images are turned into a table if a later method needs one, else not."""
        later = [*self.steps("select"), *self.steps("model")]
        if self.select and self.models and not any("table" in step.method.inputs for step in self.steps("model")):
            raise InputError(
                f"Selection chooses among the columns of a table, and {listing(self.models)} takes the images "
                "themselves. Add a model such as random-forest, or leave the selection out."
            )
        if later:
            shape = replace(shape, wanted=shape.input if all(step.method.suits(shape) for step in later) else "table")
        if self.prepare is None:
            return default_steps("prepare", shape)
        if shape.input == "table":
            return self.prepare
        steps = self.steps("prepare")
        cut = next(
            (at for at, step in enumerate(steps) if step.method.gives or not step.method.suits(shape)), len(steps)
        )
        on_images, rest = self.prepare[:cut], self.prepare[cut:]
        if shape.wanted == shape.input or not (rest or shape.wanted):
            return on_images
        if rest and steps[cut].method.gives:
            return self.prepare
        to_table, *usual = default_steps("prepare", replace(shape, wanted="table"))
        return (*on_images, to_table, *(rest or usual))

    def splits(self, cohort: Cohort) -> list[Split]:
        splits = []
        for repeat in range(self.repeats):
            rng = np.random.default_rng([self.seed, repeat])
            if self.holdout:
                splits.append(hold_out(cohort.outcome.strata, cohort.groups, self.holdout, rng, repeat))
            else:
                splits += k_fold(cohort.outcome.strata, cohort.groups, self.folds or FOLDS, rng, repeat)
        return splits

    @property
    def validation(self) -> str:
        """How the rows are split, in words."""
        once = f"a {self.holdout:.0%} hold-out" if self.holdout else f"{self.folds}-fold cross-validation"
        return f"{once}, repeated {self.repeats} times" if self.repeats > 1 else once


def field_of(kind: Kind) -> str:
    return "models" if kind == "model" else kind


def shape_of(cohort: Cohort) -> Shape:
    return Shape(cohort.input.kind, cohort.outcome.kind, len(cohort), len(cohort.columns), counts=cohort.columns.counts)


def shape_after(kind: Kind, steps: tuple[str, ...], shape: Shape) -> Shape:
    """The shape that these steps hand on. Each must suit the shape that reaches it."""
    for step in (Step.parse(kind, text) for text in steps):
        for method in (step.method, *(member.method for member in step.members)):
            if not method.suits(shape if method is step.method else replace(shape, began_as="")):
                others = listing(methods_of(kind, shape), most=20) or "none"
                raise InputError(
                    f"The {NOUNS[kind]} “{method.name}” does not work on {shape.input} data with a {shape.outcome} "
                    f"outcome. Those that do: {others}."
                )
        shape = step.method.after(shape)
    return shape


def default_steps(kind: Kind, shape: Shape) -> tuple[str, ...]:
    steps: list[str] = []
    for method in methods_of(kind).values():
        if method.suits(shape) and (text := method.default(shape)):
            steps.append(text)
            shape = method.after(shape)
    return tuple(steps)


def default_folds(cohort: Cohort) -> int:
    """Ten; five on images and large data; and in between, as many as the smallest class has patients."""
    strata = cohort.outcome.strata
    smallest = min(len(np.unique(cohort.groups[strata == each])) for each in np.unique(strata))
    most = FEWER_FOLDS if shape_of(cohort).large else cohort.input.most_folds
    return min(most, max(smallest, FEWER_FOLDS), len(np.unique(cohort.groups)))
