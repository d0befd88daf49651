"""What to do with a cohort, as validated plain data."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Annotated, Any, Literal

import numpy as np
import tomli_w
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.errors import InputError, unknown
from cancerdash.findings import Finding
from cancerdash.methods.catalogue import NOUNS, Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Value
from cancerdash.methods.target_encoding import target_encoded
from cancerdash.study.defaults import default_folds, default_steps, preparation, shape_after, shape_of
from cancerdash.study.sweep import NO_STEP, Sweep
from cancerdash.study.validation import BySite, FromDate, HoldOut, KFold, Validation
from cancerdash.words import count, listing, quoted

FOLDS = 10
SPLITTING = ("folds", "holdout", "validate_by", "validate_from")  # of these fields, one at most is given


def _several(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _steps(given: Any) -> Any:
    steps = _several(given)
    return [step for step in steps if step != NO_STEP] if isinstance(steps, list | tuple) else steps


Steps = Annotated[tuple[str, ...] | None, BeforeValidator(_steps)]
Names = Annotated[tuple[str, ...] | None, BeforeValidator(lambda given: _several(given) or None)]


@dataclass(frozen=True)
class Contender:
    """A model on the leaderboard, the search that tunes it if there is one, and the steps before it."""

    step: Step
    tuner: Step | None = None
    steps: tuple[Step, ...] = ()
    variant: str = ""  # in a sweep, what sets it apart from the same model elsewhere

    @property
    def label(self) -> str:
        model = f"{self.step.label} + {self.tuner.method.name.upper()}" if self.tuner else self.step.label
        return f"{model} [{self.variant}]" if self.variant else model


class Recipe(BaseModel, frozen=True, extra="forbid"):
    """What to train, and how to test it. Every field is a keyword, and one left as None is chosen to suit the data.

    A step is `"name"` or `"name:key=value,key=value"`. `cancerdash train --help` lists the methods and their settings.

    Args:
        prepare: Steps that put the columns on a better scale, in order. `()` asks for none.
        select: Steps that choose among the features, in order. `()` asks for none.
        models: The models to compare.
        tune: Searches. Each adds a tuned copy of every model beside the plain one.
        encoding: What a column of many categories becomes, in a table that would have over 300 indicator columns.
            By default it is one number, by target encoding.
        folds: The number of folds of a cross-validation.
        holdout: The share of rows to hold out, between 0 and 1, in place of folds.
        validate_by: A column of sites, each of which is left out in turn, in place of folds.
        validate_from: `"COL=VALUE"`, to train on the rows before that date or number and test on the others.
        repeats: How often the folds or the hold-out are drawn.
        seed: Sets every random choice.
        force: Columns that are in every model, never selected away and never shrunk.
        reference: `"COL=LEVEL"`, the category that a column's odds or hazard ratios are set against.
        subgroup: A column for each of whose values, or thirds, the held-out scores are given.
        vary: A sweep, such as `"anova:k=5,20,80"` or `"select=anova,fisher"`. All values meet the same splits.
    """

    prepare: Steps = None
    select: Steps = None
    models: Steps = None
    tune: Steps = None
    encoding: Literal["indicators", "target"] | None = None
    folds: int | None = Field(default=None, ge=2, le=1000)
    holdout: float | None = Field(default=None, gt=0, lt=1)
    validate_by: str | None = None
    validate_from: str | None = None
    repeats: int = Field(default=1, ge=1, le=100)
    seed: int = Field(default=0, ge=0, lt=2**63)
    force: Names = None
    reference: Names = None
    subgroup: str | None = None
    vary: str | None = None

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
        if sum(bool(getattr(self, name)) for name in SPLITTING) > 1:
            raise InputError("Give either folds, a share to hold out, a column of sites or a date, not several.")
        if self.repeats > 1 and (self.validate_by or self.validate_from):
            raise InputError("Splits by site or date are the same every time, so they cannot be repeated.", "repeats")
        if self.validate_from and not all(self.validate_from.rpartition("=")):
            raise InputError(f"Write COL=VALUE, as in year=2010, not “{self.validate_from}”.", "validate_from")
        _ = self.contenders, [self.steps(kind) for kind in NOUNS]

    @classmethod
    def from_toml(cls, text: str) -> "Recipe":
        try:
            return cls(**tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"The recipe is not valid TOML: {error}.") from None

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))

    def changed(self, **fields: Any) -> "Recipe":
        """A copy with these fields. A new way of splitting replaces the old one."""
        replaced = dict.fromkeys(SPLITTING) if any(fields.get(name) for name in SPLITTING) else {}
        return Recipe(**self.model_dump() | replaced | fields)

    def steps(self, kind: Kind) -> list[Step]:
        return [Step.parse(kind, text) for text in getattr(self, field_of(kind)) or ()]

    @cached_property
    def sweep(self) -> Sweep | None:
        return Sweep.parse(self.vary, {kind: self.steps(kind) for kind in NOUNS}) if self.vary else None

    @cached_property
    def variants(self) -> dict[Value, "Recipe"]:
        """For each value of the sweep, the plain recipe that it stands for."""
        if not (sweep := self.sweep):
            return {}
        field, steps = field_of(sweep.kind), self.steps(sweep.kind)
        return {value: self.changed(vary=None, **{field: sweep.applied(steps, value)}) for value in sweep.values}

    def name_in_sweep(self, value: Value, model: str) -> str:
        """The name among `contenders` of one variant's model."""
        assert self.sweep
        return model if self.sweep.kind == "model" else f"{self.sweep.name(value)} {model}"

    @property
    def shared_steps(self) -> list[Step]:
        """The steps that come before every model. In a sweep, they end where the variants part."""
        if not self.variants:
            return [*self.steps("prepare"), *self.steps("select")]
        places = zip(*(variant.shared_steps for variant in self.variants.values()), strict=False)
        return [steps[0] for steps in takewhile(lambda steps: len(set(map(str, steps))) == 1, places)]

    @cached_property
    def contenders(self) -> dict[str, Contender]:
        """Each model under its text as typed, followed by its tuned versions, as in `svm+gwo`."""
        found = {}
        if self.sweep:
            for value, variant in self.variants.items():
                mark = "" if self.sweep.kind == "model" else self.sweep.name(value)
                for name, contender in variant.contenders.items():
                    found[self.name_in_sweep(value, name)] = replace(contender, variant=mark)
            return found
        before = tuple(self.shared_steps)
        for text, step in zip(self.models or (), self.steps("model"), strict=True):
            found[text] = Contender(step, None, before)
            for tuner in self.steps("tune"):
                if step.open_settings or (tuner.value("features") and not step.members):
                    found[f"{text}+{tuner.method.name}"] = Contender(step, tuner, before)
        return found

    @property
    def validation(self) -> Validation:
        if self.validate_by:
            return BySite(self.validate_by)
        if self.validate_from:
            column, _, start = self.validate_from.rpartition("=")
            return FromDate(column.strip(), start.strip())
        if self.holdout:
            return HoldOut(self.holdout, self.repeats, self.seed)
        return KFold(self.folds or FOLDS, self.repeats, self.seed)

    def splits(self, cohort: Cohort) -> list[Split]:
        return self.validation.splits(cohort)

    def for_cohort(self, cohort: Cohort) -> "Recipe":
        """This recipe with every default filled in, once it is known to suit the cohort."""
        cohort.check()
        recipe = self._with_columns_of(cohort)
        cohort = recipe.arranged(cohort)
        recipe = recipe._with_steps_for(cohort)
        if target_encoded(cohort.columns):
            recipe = recipe.changed(encoding=self.encoding or "target")
        if not any(getattr(self, name) for name in SPLITTING):
            return recipe.changed(folds=default_folds(cohort))
        patients = len(np.unique(cohort.groups))
        if self.folds and self.folds > patients:
            raise InputError(f"{self.folds} folds need more than {count(patients, 'patient')}. Use fewer folds.")
        recipe.splits(cohort)  # so that a site or date that cannot work is refused before anything is stored
        return recipe

    def arranged(self, cohort: Cohort, not_features: Sequence[str] | None = None) -> Cohort:
        """The cohort as the models see it: what makes the splits is no feature, and the forced columns are marked."""
        if not_features is None:
            not_features = self.validation.not_features(cohort)
        if leaving := [name for name in dict.fromkeys(not_features) if name in cohort.columns.position]:
            message = f"Left out {quoted(leaving)}, which would tell a model whether a row is held out."
            finding = Finding(kind="split-column", message=message, columns=tuple(leaving))
            cohort = replace(cohort.without(leaving), findings=(*cohort.findings, finding))
        for name in self.force or ():
            if name not in cohort.columns.position:
                why = "it says which rows are held out" if name in leaving else "it is not among the features"
                raise InputError(f"“{name}” cannot be forced into the models: {why}.", "force")
        if cohort.columns.forced == frozenset(self.force or ()):
            return cohort
        return replace(cohort, columns=replace(cohort.columns, forced=frozenset(self.force or ())))

    def _with_columns_of(self, cohort: Cohort) -> "Recipe":
        """With its columns spelled as in the cohort."""

        def spelled(typed: str) -> str:
            return cohort.column(typed.strip()).columns.names[0]

        column, _, start = (self.validate_from or "").rpartition("=")
        return self.changed(
            force=list(dict.fromkeys(map(spelled, self.force or ()))),
            subgroup=self.subgroup and spelled(self.subgroup),
            validate_by=self.validate_by and spelled(self.validate_by),
            validate_from=self.validate_from and f"{spelled(column)}={start.strip()}",
        )

    def _with_steps_for(self, cohort: Cohort) -> "Recipe":
        if self.sweep:  # the defaults are those that suit its first variant, and they must suit the others too
            recipe = self
            if self.sweep.kind == "prepare":
                recipe = self.changed(vary=None)._with_steps_for(cohort).changed(vary=self.vary)
            recipe = next(iter(recipe.variants.values()))._with_steps_for(cohort).changed(vary=self.vary)
            for variant in recipe.variants.values():
                variant._with_steps_for(cohort)
            return recipe
        if self.select and self.models and not any("table" in step.method.inputs for step in self.steps("model")):
            raise InputError(
                f"Selection chooses among the columns of a table, and {listing(self.models)} takes the images "
                "themselves. Add a model such as random-forest, or leave the selection out."
            )
        shape, filled = shape_of(cohort), {}
        for kind in NOUNS:
            given = getattr(self, field_of(kind))
            if kind == "prepare":
                given = preparation(given, [*self.steps("select"), *self.steps("model")], shape)
            filled[field_of(kind)] = default_steps(kind, shape) if given is None else given
            shape = shape_after(kind, filled[field_of(kind)], shape)
        return self.changed(**filled)


def field_of(kind: Kind) -> str:
    return "models" if kind == "model" else kind
