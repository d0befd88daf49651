"""Varying one thing in a recipe: a setting, as in `anova:k=5,20,80`, or a whole step, as in `select=anova,fisher`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cancerdash.errors import InputError, unknown
from cancerdash.methods.catalogue import NOUNS, Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Value

MOST_VALUES = 30
NO_STEP = "none"


@dataclass(frozen=True)
class Sweep:
    kind: Kind
    method: str  # "" where the whole step varies
    setting: str
    texts: tuple[str, ...]  # the values, as typed

    @classmethod
    def parse(cls, text: str, steps: Mapping[Kind, Sequence[Step]]) -> "Sweep":
        """The recipe's `steps` settle what is meant by a name that methods of two kinds share."""
        head, _, tail = text.partition("=")
        method, _, setting = (part.strip() for part in head.partition(":"))
        texts = tuple(dict.fromkeys(filter(None, map(str.strip, tail.split(",")))))
        if not 2 <= len(texts) <= MOST_VALUES or not (setting or method in NOUNS):
            raise InputError(
                f"Write a sweep as STEP:KEY=A,B,… with 2 to {MOST_VALUES} values, as in anova:k=5,20,80, not “{text}”.",
                option="vary",
            )
        if not setting:
            return cls(next(kind for kind in NOUNS if kind == method), "", "", texts)
        kinds = [kind for kind in NOUNS if method in methods_of(kind)]
        if not kinds:
            raise unknown("method", method, {name for kind in NOUNS for name in methods_of(kind)})
        in_use = [kind for kind in kinds if any(step.method.name == method for step in steps[kind])]
        # Of the model c50 and the selector c50, people mean the model.
        return cls((in_use or sorted(kinds, key=lambda kind: kind != "model"))[0], method, setting, texts)

    @property
    def values(self) -> list[Value]:
        if not self.method:
            return list(self.texts)
        setting = methods_of(self.kind)[self.method].setting(self.setting)
        return [setting.parse(text, self.method) for text in self.texts]

    @property
    def label(self) -> str:
        """What varies, for an axis."""
        if not self.method:
            return NOUNS[self.kind].capitalize()
        return f"{methods_of(self.kind)[self.method].label}: {self.setting}"

    @property
    def is_ordered(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    def value_label(self, value: Value) -> str:
        if self.method:
            return str(value)
        return f"No {NOUNS[self.kind]}" if value == NO_STEP else Step.parse(self.kind, str(value)).label

    def name(self, value: Value) -> str:
        return f"{self.setting}={value}" if self.method else str(value)

    def applied(self, steps: Sequence[Step], value: Value) -> list[str]:
        """The recipe's steps of this kind at one value. A method that is not among them is added."""
        if not self.method:
            return [] if value == NO_STEP else [str(value)]
        method = methods_of(self.kind)[self.method]
        if not any(step.method is method for step in steps):
            steps = [*steps, Step(method, {})]
        return [step.with_setting(self.setting, value) if step.method is method else step.text for step in steps]
