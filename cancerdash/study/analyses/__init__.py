"""An analysis is a function that works something out from a finished study.

It takes the study first. Its other positional arguments say which result is meant, such as a model's name, and its
keyword arguments how hard to try. Its return type says how the result is stored, so that must suit pydantic.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")
Analysis = Callable[..., Result]
Function = TypeVar("Function", bound=Analysis[Any])

STORED_NAMES: dict[Analysis[Any], str] = {}


def analysis(stored_name: str) -> Callable[[Function], Function]:
    """Mark a function as an analysis. Its results are stored under this name, which therefore never changes."""

    def register(function: Function) -> Function:
        STORED_NAMES[function] = stored_name
        return function

    return register
