"""How a model takes in new rows: it reads, checks and explains them in one way for a table and another for images."""

from cancerdash.data.inputs import Input
from cancerdash.model.intake.base import Intake
from cancerdash.model.intake.images import ImageIntake
from cancerdash.model.intake.table import TableIntake

_INTAKES: dict[str, type[Intake]] = {"table": TableIntake, "images": ImageIntake}


def intake_for(given: Input) -> type[Intake]:
    return _INTAKES[given.kind]
