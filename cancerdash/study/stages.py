"""A stage is one step or model fitted to one fold. Its result is stored under a hash of all that it depends on."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, Protocol

import numpy as np
from pydantic import BaseModel, Field

from cancerdash.arrays import Array
from cancerdash.methods.catalogue.method import Value
from cancerdash.methods.diagnostics import Diagnostic
from cancerdash.paths import PACKAGE
from cancerdash.progress import Event

BY_ALIAS: Any = {"validate_by_name": True, "serialize_by_alias": True}


class Stage(BaseModel, frozen=True, arbitrary_types_allowed=True, ser_json_inf_nan="constants", **BY_ALIAS):
    key: str
    seconds: float = 0
    error: str = ""  # why a model failed
    notes: list[str] = []  # what the user should know of this fit
    trace: list[Event] = []
    # Only from the fit on all rows. Stored studies call it "working".
    diagnostics: list[Diagnostic] = Field(default=[], alias="working")
    width: int = 0  # columns that a step hands on
    chosen: list[str] = []  # names of the columns that were kept
    settings: dict[str, Value] = {}  # what a search settled on
    training: dict[str, float] = {}  # a model's scores on the rows it was fitted to
    kept: np.ndarray | None = Field(default=None, exclude=True)  # positions of the chosen columns
    output: np.ndarray | None = Field(default=None, exclude=True)  # held-out predictions, or a leading step's table


@dataclass(frozen=True)
class Stages:
    """One fold's results: the shared steps in order, and the models by name."""

    steps: list[Stage]
    models: dict[str, Stage]

    def all(self) -> list[Stage]:
        return [*self.steps, *self.models.values()]


class Store(Protocol):
    """Where finished stages are kept. A dict will do."""

    def get(self, key: str, /) -> Stage | None: ...

    def __setitem__(self, key: str, stage: Stage, /) -> None: ...


def digest(parts: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(_bytes(part) + b"\0")
    return hashed.hexdigest()[:24]


def _bytes(part: object | Array) -> bytes:
    return part.astype(np.int64).tobytes() if isinstance(part, np.ndarray) else str(part).encode()


@cache
def code_version() -> str:
    """Changes with the code that computes a stage, so that an upgrade never serves a stale result."""
    sources = sorted(
        path for room in ("data", "methods", "metrics", "outcomes", "study") for path in (PACKAGE / room).rglob("*.py")
    )
    return digest([version("scikit-learn"), np.__version__, *(path.read_text("utf-8") for path in sources)])
