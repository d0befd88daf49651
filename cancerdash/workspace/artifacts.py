"""The cohort, splits and stages of a study, each in a file named by the hash of what it holds or depends on."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
from pydantic import TypeAdapter

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.splits import Split
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.outcomes.base import Outcome
from cancerdash.study.stages import Stage, digest
from cancerdash.workspace.files import reading, writing

# The fields of a cohort that are stored as JSON. One that an older study lacks keeps its default.
_PLAIN_FIELDS = {
    name: TypeAdapter[Any](hint)
    for name, hint in get_type_hints(Cohort).items()
    if name not in ("name", "values", "columns", "outcome", "groups", "annotations", "protected_groups")
}


@dataclass(frozen=True)
class ArtifactStore:
    """A `Store` on disk. A stage that is not here is also looked for in the `earlier` folders."""

    path: Path
    earlier: Sequence[Path] = ()

    def get(self, key: str, /) -> Stage | None:
        for folder in (self.path, *self.earlier):
            with suppress(InputError):  # one that is absent or damaged is computed again
                return ArtifactStore(folder).stage(key)
        return None

    def __setitem__(self, key: str, stage: Stage, /) -> None:
        arrays = {name: array for name in ("kept", "output") if (array := getattr(stage, name)) is not None}
        self._write(key, stage.model_dump_json(), arrays)

    def stage(self, key: str) -> Stage:
        with reading("The study"):
            record, arrays = self._read(key)
            return Stage(**record, **arrays)

    def save_cohort(self, cohort: Cohort) -> str:
        record = {
            "name": cohort.name,
            **_columns_to_data(cohort.columns),
            "outcome": cohort.outcome.to_data(),
            **{
                name: adapter.dump_python(getattr(cohort, name), mode="json") for name, adapter in _PLAIN_FIELDS.items()
            },
        }
        arrays = {"y": cohort.outcome.y, "groups": cohort.groups}
        if cohort.annotations is not None:
            record["annotations"] = _columns_to_data(cohort.annotations.columns)
            arrays["annotations"] = cohort.annotations.values
        if cohort.protected_groups is not None:
            arrays["protected_groups"] = cohort.protected_groups
        with writing(self.path / f"{cohort.fingerprint}.npy") as file:
            np.save(file, cohort.values, allow_pickle=False)
        self._write(cohort.fingerprint, json.dumps(record), arrays)
        return cohort.fingerprint

    def cohort(self, key: str) -> Cohort:
        with reading("The study's data"):
            record, arrays = self._read(key)
            plain = {
                name: adapter.validate_python(record[name]) for name, adapter in _PLAIN_FIELDS.items() if name in record
            }
            if "annotations" in record:
                plain["annotations"] = Table(
                    record["name"], arrays["annotations"], _columns_from(record["annotations"])
                )
            cohort = Cohort(
                record["name"],
                np.asarray(np.load(self.path / f"{key}.npy", mmap_mode="r")),
                _columns_from(record),
                Outcome.from_data(record["outcome"], arrays["y"]),
                arrays["groups"],
                protected_groups=arrays.get("protected_groups"),
                **plain,
            )
            if cohort.fingerprint != key:  # the array has no checksum of its own
                raise ValueError(key)
            return cohort

    def save_splits(self, splits: Sequence[Split]) -> str:
        sides = [side for split in splits for side in (split.train, split.test)]
        repeats = [split.repeat for split in splits]
        arrays = {"rows": np.concatenate(sides).astype(np.int32), "ends": np.cumsum([len(side) for side in sides])}
        key = digest([repeats, *sides])
        self._write(key, json.dumps(repeats), arrays)
        return key

    def splits(self, key: str) -> list[Split]:
        with reading("The study"):
            repeats, arrays = self._read(key)
            sides = np.split(arrays["rows"].astype(int), arrays["ends"][:-1])
            return [Split(*parts) for parts in zip(sides[::2], sides[1::2], repeats, strict=True)]

    def keep_only(self, keys: set[str]) -> None:
        for path in self.path.glob("*.np[yz]"):
            if re.fullmatch("[0-9a-f]{24}", path.stem) and path.stem not in keys:
                with suppress(OSError):  # Windows cannot delete an array that is still mapped
                    path.unlink()

    def _write(self, key: str, record: str, arrays: dict[str, Array]) -> None:
        with writing(self.path / f"{key}.npz") as file:
            np.savez(file, allow_pickle=False, record=np.frombuffer(record.encode(), np.uint8), **arrays)

    def _read(self, key: str) -> tuple[Any, dict[str, Any]]:
        with np.load(self.path / f"{key}.npz") as stored:
            arrays = dict(stored)
        return json.loads(arrays.pop("record").tobytes()), arrays


def _columns_to_data(columns: Columns) -> dict[str, Any]:
    return {
        "columns": columns.names,
        "levels": dict(columns.levels),
        "clinical": sorted(columns.clinical),
        "forced": sorted(columns.forced),
        "counts": columns.counts,
    }


def _columns_from(record: dict[str, Any]) -> Columns:
    return Columns(
        tuple(record["columns"]),
        {name: tuple(levels) for name, levels in record["levels"].items()},
        frozenset(record.get("clinical", ())),
        frozenset(record.get("forced", ())),
        record.get("counts", False),
    )
