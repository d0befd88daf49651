"""What the catalogue knows of a method, without importing it."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any, Literal, get_args

from pydantic import TypeAdapter, ValidationError

from cancerdash.errors import InputError, unknown
from cancerdash.words import listing

Kind = Literal["prepare", "select", "model", "tune"]
Value = bool | int | float | str | None
LARGEST_WHOLE = 1_000_000_000  # compiled code overflows on much more


@dataclass(frozen=True)
class Shape:
    """All that a default may depend on: how much data there is, never what it says."""

    input: str
    outcome: str
    rows: int
    columns: int
    began_as: str = ""  # the input before a step changed it, which a model may still take
    counts: bool = False  # the columns are raw read counts
    wanted: str = ""  # the input that the methods already chosen need; "" while that is open

    @property
    def wide(self) -> bool:
        return self.columns > max(self.rows, 200) or self.columns > 2_000 or bool(self.began_as)

    @property
    def large(self) -> bool:
        return self.rows > 20_000 or self.rows * self.columns**0.5 > 80_000  # as a forest's work grows


@dataclass(frozen=True)
class Setting:
    """One setting of a method. It becomes a field of the form, a line of `--help` and a dimension of a search.

    Args:
        name: What users type, as `k` in `anova:k=10`.
        type: `int`, `float`, `bool` or `str`.
        default: Its value where none is given. None leaves the choice to the estimator.
        help: One sentence on what it does.
        low, high: The smallest and largest number allowed.
        choices: The texts allowed.
        search: For tuning, the two ends of a range of numbers, or the choices to try.
        log: Whether that range is searched on a logarithmic scale.
        argument: The estimator's name for it, where that differs.
    """

    name: str
    type: type
    default: Value
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    search: tuple[Value, ...] = ()
    log: bool = False
    argument: str = ""

    def parse(self, text: str, method: str) -> Value:
        try:
            value: Any = TypeAdapter(self.type).validate_python(text)
        except ValidationError:
            value = None
        if isinstance(value, int) and abs(value) > LARGEST_WHOLE:
            raise InputError(
                f"In {method}, “{self.name}” is too large. The limit is {min(self.high, LARGEST_WHOLE):,}."
            )
        if value is None or not self._allows(value):
            raise InputError(f"In {method}, “{self.name}” must be {self.expected}, not “{text}”.")
        return value

    def _allows(self, value: Any) -> bool:
        if self.type is str:
            return not self.choices or value in self.choices
        return self.low <= value <= self.high and math.isfinite(value)

    @property
    def expected(self) -> str:
        if self.type is str:
            return f"one of {listing(self.choices, most=20)}" if self.choices else "text"
        if self.type is bool:
            return "true or false"
        number = "a whole number" if self.type is int else "a number"
        if self.high < math.inf:
            return f"{number} from {self.low:,g} to {self.high:,g}"
        return f"{number} of at least {self.low:,g}" if self.low > -math.inf else number


@dataclass(frozen=True)
class Method:
    """A scikit-learn estimator's entry in the catalogue. Another package adds one through an entry point.

    Args:
        kind: `"prepare"` for a transformer, `"select"` for a feature selector, or `"model"`.
        name: What users type: letters, digits, `-` and `_`. Studies and models are stored under it.
        label: Its name on screen.
        help: One sentence on what it does.
        estimator: `"module:Class"`. It is imported only when it is used.
        settings: The arguments of that class that users may set.
        source: Whom to cite.
        outcomes: `"classes"`, `"time-to-event"` or both.
        native: Whether it takes gaps as NaN and categories as codes. If not, they are filled and encoded first.
        stores: Dotted paths of further classes inside the fitted estimator, which a model file may then hold.
    """

    kind: Kind
    name: str
    label: str
    help: str
    estimator: str
    settings: tuple[Setting, ...] = ()
    exclusive: tuple[str, ...] = ()  # settings of which at most one may be given
    source: str = ""
    inputs: tuple[str, ...] = ("table",)
    outcomes: tuple[str, ...] = ("classes",)
    gives: str = ""  # the input that the next step gets, where this one changes it
    width: int = 0  # about how many columns that is
    native: bool = False
    learns_nothing_from: tuple[str, ...] = ()  # inputs whose rows it treats each alone, so it may precede the split
    members: str = ""  # the setting that names the models it is made of, joined by "+"
    judge: str = ""  # `module:Class` that scores its settings in a search, in place of inner cross-validation
    stores: tuple[str, ...] = ()
    # The step to use on data of this shape when the user names none of this kind.
    default: Callable[[Shape], str | None] = field(default=lambda shape: None, compare=False)

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind) or not re.fullmatch(r"[\w-]+", self.name):
            raise ValueError(f"A method's kind is one of {get_args(Kind)}, and its name has no spaces or punctuation.")

    def suits(self, shape: Shape) -> bool:
        offered = {shape.input, shape.began_as} if self.kind == "model" else {shape.input}
        return bool(offered & {*self.inputs}) and shape.outcome in self.outcomes

    def after(self, shape: Shape) -> Shape:
        return replace(shape, input=self.gives, columns=self.width, began_as=shape.input) if self.gives else shape

    def setting(self, name: str) -> Setting:
        by_name = {setting.name: setting for setting in self.settings}
        if name not in by_name:
            raise unknown(f"{self.name} option", name, by_name)
        return by_name[name]

    def load(self) -> Any:
        try:
            return resolve_name(self.estimator)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(
                f"The method “{self.name}” cannot be loaded: {error}. Install its package again."
            ) from None

    def build(self, given: Mapping[str, Value], seed: int) -> Any:
        """A new estimator with the `given` settings, and the defaults for the rest."""
        estimator = self.load()(**{s.argument or s.name: given.get(s.name, s.default) for s in self.settings})
        if hasattr(estimator, "random_state"):
            estimator.random_state = seed
        if self.kind == "model" and not (hasattr(estimator, "predict_proba") or hasattr(estimator, "predict_outlook")):
            from cancerdash.methods.platt import PlattScaled

            return PlattScaled(estimator, seed)
        return estimator
