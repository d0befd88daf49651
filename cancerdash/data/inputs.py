"""What a model is given for one patient: a row of a table, or an image."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from cancerdash.words import count


class Input(ABC):
    """Owns what depends on the kind of input, so that other code need not ask which it has."""

    kind: ClassVar[str]
    noun: ClassVar[str]  # one of them
    subjects: ClassVar[str]  # whom a prediction is about
    most_folds: ClassVar[int]  # of a cross-validation that nobody sized

    @abstractmethod
    def size(self, shape: Sequence[int], groups: int) -> str:
        """How much data an array of this shape is, in words."""

    def _rows(self, rows: int, groups: int) -> str:
        return count(rows, self.noun) + (f" in {groups:,} groups" if groups < rows else "")


class TableInput(Input):
    """Values are (rows, columns)."""

    kind, noun, subjects, most_folds = "table", "row", "patients", 10

    def size(self, shape: Sequence[int], groups: int) -> str:
        return f"{self._rows(shape[0], groups)} and {count(shape[1], 'feature')}"


class ImageInput(Input):
    """Values are (rows, height, width, channels) bytes."""

    kind, noun, subjects, most_folds = "images", "image", "images", 5

    def size(self, shape: Sequence[int], groups: int) -> str:
        return self._rows(shape[0], groups)


def input_of(row_shape: Sequence[int]) -> Input:
    """The kind of input of which one row has this shape."""
    return TableInput() if len(row_shape) == 1 else ImageInput()
