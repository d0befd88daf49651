"""Fitted steps and models as JSON with arrays beside it. No module is named in it, so any of them can move.

A method is stored under its catalogue name, and a part of one under the bare name of its class.
"""

from dataclasses import dataclass, field
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.catalogue import BUILT_IN

STAND_INS = ("TreeArrays", "ClassificationTree", "BoostedTrees", "LinearModel", "KernelMachine", "StoredNeighbours")
SHARED_PARTS = (
    "cancerdash.outcomes.classes.Recalibrated",
    "cancerdash.methods.platt.PlattScaled",
    "cancerdash.methods.target_encoding.TargetEncoder",
    *(f"cancerdash.methods.chain.{name}" for name in ("Chain", "Complete", "Keep", "Mixing", "Bypass")),
    *(f"cancerdash.methods.portable.{name}" for name in STAND_INS),
)


class UnknownTypeError(Exception):
    """A file names a type that no model here is made of."""


@cache
def stored_types() -> dict[str, str]:
    """The path of each class that a file may hold, by its stored name."""
    parts = [*SHARED_PARTS, *(path for method in BUILT_IN for path in method.stores if path.startswith("cancerdash."))]
    methods = {f"{method.kind}/{method.name}": method.estimator.replace(":", ".") for method in BUILT_IN}
    return {path.rpartition(".")[2]: path for path in parts} | methods


def restored(name: str, attributes: dict[str, Any]) -> Any:
    """An object of a stored type with these attributes. None of its own code runs."""
    if name not in stored_types():
        raise UnknownTypeError(name)
    fitted = object.__new__(resolve_name(stored_types()[name]))
    vars(fitted).update(attributes)
    return fitted


@dataclass
class Codec:
    """The JSON refers by position to `arrays`, and to `foreign` objects: those of other packages."""

    arrays: list[Array] = field(default_factory=list)
    foreign: list[Any] = field(default_factory=list)

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return [self.encode(part) for part in value]
        if kind is tuple:
            return {"tuple": self.encode(list(value))}
        if kind is dict:
            return {"dict": [self.encode(list(pair)) for pair in value.items()]}
        if isinstance(value, np.ndarray | np.generic):
            self.arrays.append(np.asarray(value))
            return {"array" if isinstance(value, np.ndarray) else "scalar": len(self.arrays) - 1}
        if name := _stored_names().get(f"{kind.__module__}.{kind.__qualname__}"):
            return {"type": name, "attributes": {key: self.encode(part) for key, part in vars(value).items()}}
        self.foreign.append(value)
        return {"foreign": len(self.foreign) - 1}

    def decode(self, data: Any) -> Any:
        match data:
            case list():
                return [self.decode(part) for part in data]
            case {"tuple": parts}:
                return tuple(self.decode(parts))
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"array": position}:
                return self.arrays[position]
            case {"scalar": position}:
                return self.arrays[position][()]
            case {"foreign": position}:
                return self.foreign[position]
            case {"type": name, "attributes": attributes}:
                return restored(name, {key: self.decode(part) for key, part in attributes.items()})
        return data


@cache
def _stored_names() -> dict[str, str]:
    return {path: name for name, path in stored_types().items()}
