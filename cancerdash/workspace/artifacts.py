"""The cohort, splits and stages of a study, each in a file named by the hash of what it holds or depends on."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.splits import Split
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.outcomes.base import Outcome
from cancerdash.study.stages import Stage, digest
from cancerdash.workspace.files import reading, writing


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
            "columns": cohort.columns.names,
            "levels": dict(cohort.columns.levels),
            "outcome": cohort.outcome.to_data(),
            "findings": [finding.model_dump() for finding in cohort.findings],
            "ids": cohort.ids,
            "files": cohort.files,
            "roles": cohort.roles.model_dump(),
            "layout": cohort.layout.model_dump(),
        }
        with writing(self.path / f"{cohort.fingerprint}.npy") as file:
            np.save(file, cohort.values, allow_pickle=False)
        self._write(cohort.fingerprint, json.dumps(record), {"y": cohort.outcome.y, "groups": cohort.groups})
        return cohort.fingerprint

    def cohort(self, key: str) -> Cohort:
        with reading("The study's data"):
            record, arrays = self._read(key)
            cohort = Cohort(
                record["name"],
                np.asarray(np.load(self.path / f"{key}.npy", mmap_mode="r")),
                Columns(tuple(record["columns"]), {name: tuple(each) for name, each in record["levels"].items()}),
                Outcome.from_data(record["outcome"], arrays["y"]),
                arrays["groups"],
                tuple(Finding(**finding) for finding in record["findings"]),
                tuple(record["ids"]),
                tuple(record["files"]),
                Roles(**record["roles"]),
                Layout(**record["layout"]),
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
