"""New patients or images, as a model reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from cancerdash.arrays import Array

NO_FEATURES = "This model was trained on follow-up alone, with no features, so it cannot tell patients apart."


class Recoding(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """How a file that is coded otherwise is put into a model's terms. Every key is one of the model's columns.

    Attributes:
        columns: The file's name for the column, as in `{"size": "tumour_cm"}`. An empty name leaves the column out.
        factors: What its numbers are multiplied by, as in `{"size": 10}` for centimetres in place of millimetres.
        values: What its values become, as in `{"meno": {"pre": "0", "post": "1"}}`. A band such as `<=20`, `20-50`
            or `>50` stands for the numbers in it, and the first that fits is taken. An empty value makes a gap.
    """

    columns: dict[str, str] = {}
    factors: dict[str, float] = {}
    values: dict[str, dict[str, str]] = {}


@dataclass(frozen=True, eq=False)
class Rows:
    """`values` is a stack of images, or (rows, columns that the model needs). Rows count from 0."""

    values: Array
    ids: Sequence[str] = ()
    id_name: str = "id"
    unread: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # by row and column: text that became a gap
    refused: Mapping[int, str] = field(default_factory=dict)  # why a row could not be read at all
    notes: Sequence[str] = ()  # on how the file was read
    warnings: Sequence[str] = ()  # on the file as a whole, which bear on every answer
    unmatched: Sequence[str] = ()  # the model's columns that the file lacks, or codes otherwise

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Sequence[int] | Array) -> "Rows":
        """Some of the rows, each with what is known of it."""
        taken = list(enumerate(map(int, rows)))
        return replace(
            self,
            values=self.values[rows],
            ids=[self.ids[row] for _, row in taken] if self.ids else (),
            unread={new: self.unread[row] for new, row in taken if row in self.unread},
            refused={new: self.refused[row] for new, row in taken if row in self.refused},
        )
