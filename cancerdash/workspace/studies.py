"""A user's studies."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.paths import SCHEDULER, workspace_path
from cancerdash.study.executors.base import Executor
from cancerdash.study.executors.dask_cluster import executor_for
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.record import Record

MOST_COMPARED = 50  # studies from which a new one's title sets it apart
MOST_EARLIER = 20  # studies of the same cohort whose stages are looked through
_ID = re.compile(r"\d{8}-\d{9}-[0-9a-f]{6}")


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def at(cls, path: Path | None = None) -> "Workspace":
        return cls(path.expanduser().resolve() if path else workspace_path())

    def studies(self) -> list[StudyFolder]:
        """Newest first."""
        found = (path for path in self.path.glob("studies/*") if _ID.fullmatch(path.name))
        return [StudyFolder(path) for path in sorted(found, reverse=True)]

    def study(self, name: str) -> StudyFolder | None:
        path = self.path / "studies" / name
        return StudyFolder(path) if _ID.fullmatch(name) and path.is_dir() else None

    def records(self, most: int | None = None) -> dict[StudyFolder, Record]:
        """The indexes of the newest studies, less those that cannot be read."""
        found = {}
        for stored in self.studies()[:most]:
            with suppress(InputError):
                found[stored] = stored.record()
        return found

    def begin(self, cohort: Cohort, recipe: Recipe) -> StudyFolder:
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S%f}"[:-3] + f"-{secrets.token_hex(3)}"
        path = self.path / "studies" / name
        try:
            return StudyFolder(path).begin(cohort, recipe, list(self.records(MOST_COMPARED).values()))
        except InputError:
            shutil.rmtree(path, ignore_errors=True)  # half a study is of no use
            raise


def train(folder: str | Path, cohort: Cohort | None = None, executor: Executor | None = None) -> Study:
    """Run or resume a study of a workspace, with the help of earlier studies of the same cohort."""
    study, executor = StudyFolder(Path(folder)), executor or executor_for(scheduler=os.environ.get(SCHEDULER))
    with_same_cohort = study.path.parent.glob(f"*/parts/{study.record().cohort}.npz")
    return study.run(
        cohort, executor, sorted((part.parents[1] for part in with_same_cohort), reverse=True)[:MOST_EARLIER]
    )
