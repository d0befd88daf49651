"""Every method, by kind and name. Forms, help, validation, searches and tests all read it from here."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from cancerdash.errors import InputError, unknown
from cancerdash.methods.catalogue import images, survival, tables, tuners
from cancerdash.methods.catalogue.method import Kind, Method, Setting, Shape, Value
from cancerdash.words import quoted

ENTRY_POINTS = "cancerdash.methods"
BUILT_IN = [*images.METHODS, *tables.METHODS, *survival.METHODS, *tuners.METHODS]
NOUNS: dict[Kind, str] = {"prepare": "preparation step", "select": "selection step", "model": "model", "tune": "tuner"}


@cache
def plugins() -> list[Method]:
    """The methods that installed packages add. One that is broken is logged, and does not stop the others."""
    found: list[Method] = []
    for point in entry_points(group=ENTRY_POINTS):
        try:
            method = point.load()
            if not isinstance(method, Method):
                raise TypeError("it does not name a cancerdash.Method")
            if any((method.kind, method.name) == (other.kind, other.name) for other in (*BUILT_IN, *found)):
                raise ValueError(f"there is a {NOUNS[method.kind]} “{method.name}” already")
            found.append(method)
        except Exception as error:  # importing another package can raise anything
            logging.getLogger("cancerdash").warning("The method %s was not added: %s", point.value, error)
    return found


def all_methods() -> list[Method]:
    return [*BUILT_IN, *plugins()]


def methods_of(kind: Kind, shape: Shape | None = None) -> dict[str, Method]:
    """The methods of one kind; given a shape, only those that suit it."""
    return {e.name: e for e in all_methods() if e.kind == kind and (shape is None or e.suits(shape))}


@dataclass(frozen=True)
class Step:
    """A method with the settings that were given for it."""

    method: Method
    settings: Mapping[str, Value]

    @classmethod
    def parse(cls, kind: Kind, text: str) -> "Step":
        """Read `name` or `name:key=value,key=value`."""
        name, _, options = (part.strip() for part in text.partition(":"))
        if name not in methods_of(kind):
            raise unknown(NOUNS[kind], name, methods_of(kind))
        method = methods_of(kind)[name]
        settings = {}
        for option in filter(str.strip, options.split(",")):
            key, equals, value = (part.strip() for part in option.partition("="))
            if not equals:
                raise InputError(f"In “{text}”, write each option as key=value, with commas between them.")
            settings[key] = method.setting(key).parse(value, name)
        if len(clash := [key for key in method.exclusive if key in settings]) > 1:
            raise InputError(f"In “{text}”, give only one of {quoted(clash)}.")
        step = cls(method, settings)
        if method.members and not str(step.value(method.members)).strip("+ "):
            raise InputError(f"Choose at least one member for “{name}”, as in {name}:{method.members}=logistic+svm.")
        if any(member.method.members for member in step.members):
            raise InputError(f"In “{text}”, a member cannot have members of its own.")
        return step

    def __str__(self) -> str:
        """The shortest text that parses to this step, the same however the step was typed."""
        return self._written([s.name for s in self.method.settings if self.value(s.name) != s.default])

    @property
    def text(self) -> str:
        """With every setting that was given, even at its default, since a search leaves those alone."""
        return self._written([s.name for s in self.method.settings if s.name in self.settings])

    def with_setting(self, name: str, value: Value) -> str:
        """The text of this step with one setting changed, and without those that exclude it."""
        rivals = self.method.exclusive if name in self.method.exclusive else ()
        kept = {key: given for key, given in self.settings.items() if key not in rivals}
        return Step(self.method, {**kept, name: value}).text

    def _written(self, names: list[str]) -> str:
        values = {name: self.value(name) for name in names}
        options = ",".join(f"{key}={str(v).lower() if isinstance(v, bool) else v}" for key, v in values.items())
        return f"{self.method.name}:{options}" if options else self.method.name

    def value(self, name: str) -> Value:
        return self.settings.get(name, self.method.setting(name).default)

    @property
    def label(self) -> str:
        _, _, options = str(self).partition(":")
        return f"{self.method.label} ({options.replace(',', ', ')})" if options else self.method.label

    @property
    def open_settings(self) -> list[Setting]:
        """The settings that a search may change: those with a range that the user did not fix."""
        return [setting for setting in self.method.settings if setting.search and setting.name not in self.settings]

    @property
    def members(self) -> list["Step"]:
        names = str(self.value(self.method.members)).split("+") if self.method.members else []
        return [Step.parse("model", name) for name in names]
