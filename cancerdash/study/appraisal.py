"""What must be read beside a study's score, as plain data. `appraise.py` works it out."""

from typing import Any

from pydantic import BaseModel

from cancerdash.metrics.score import Score
from cancerdash.study.subgroups import Heterogeneity, Subgroup


class AddedValue(BaseModel, frozen=True):
    """The best model against the forced columns alone, on the same splits. Both are by metric."""

    model: str  # the name of the model that did best with the forced columns alone
    forced_alone: dict[str, Score]
    gain: dict[str, Score]  # paired by patient


class DominantColumn(BaseModel, frozen=True):
    """A column without which the best model loses much of its skill: a strong marker, or a leak."""

    column: str
    without: dict[str, Score]


class Appraisal(BaseModel, frozen=True):
    """All of it is about the best model."""

    by_site: dict[str, Subgroup] = {}
    heterogeneity: Heterogeneity | None = None
    by_subgroup: dict[str, Subgroup] = {}
    added_value: AddedValue | None = None
    dominant: DominantColumn | None = None
    protected: dict[str, Score] | None = None  # its scores with the protections that the user undid

    def describe(self, ranking_metric: str) -> dict[str, Any]:
        """Its keys in what `cancerdash train --json` prints."""
        plain, added = self.model_dump(), self.added_value
        subgroups = plain.pop("by_subgroup")
        return plain | {
            "by_site": {label: site["scores"] for label, site in plain["by_site"].items()},
            "sites": {label: site.model_dump(exclude={"scores"}) for label, site in self.by_site.items()},
            "subgroups": subgroups,
            "added_value": added and added.gain[ranking_metric].model_dump(),
            "forced_alone": added and plain["added_value"]["forced_alone"],
        }
