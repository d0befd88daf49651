"""One study on disk. `docs/formats.md` describes the files."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from cancerdash import __version__
from cancerdash.data.cohort import Cohort
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.model.model import Model
from cancerdash.study import engine
from cancerdash.study.executor import Executor
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stages
from cancerdash.study.study import Study
from cancerdash.study.summary import Summary
from cancerdash.workspace.artifacts import ArtifactStore
from cancerdash.workspace.files import FORMAT, check_format, reading, write
from cancerdash.workspace.model_file import model_bytes, read_model

BEGUN, FINISHED, RECIPE, MODEL, ARTIFACTS = "begun.json", "study.json", "recipe.toml", "model.zip", "parts"
Key = Annotated[str, Field(pattern="^[0-9a-f]+$")]  # it becomes a file name


class FoldKeys(BaseModel):
    steps: list[Key]
    models: dict[str, Key]


class Version(BaseModel):
    format: int = FORMAT


class Record(Version):
    """A study's index. One that has only begun has no summary."""

    cancerdash: str = __version__
    name: str
    created: datetime
    recipe: dict[str, Any]
    cohort: Key
    splits: Key | None = None
    folds: list[FoldKeys] = []  # the last is the fit on all rows
    summary: Summary | None = None
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def finished(self) -> bool:
        return (self.path / FINISHED).exists()

    @property
    def artifacts(self) -> ArtifactStore:
        return ArtifactStore(self.path / ARTIFACTS)

    def begin(self, cohort: Cohort, recipe: Recipe) -> Self:
        """Store all that is needed to run or resume the study. One that was here stays until this one finishes."""
        recipe = recipe.for_cohort(cohort)
        ours = self.finished or (self.path / BEGUN).exists()
        if not ours and (taken := [name for name in (RECIPE, MODEL) if (self.path / name).exists()]):
            raise InputError(f"“{self.path}” holds a “{taken[0]}” that is not a study's. Choose another folder.")
        record = Record(
            name=cohort.name, created=datetime.now().astimezone(), recipe=recipe.model_dump(), cohort=cohort.fingerprint
        )
        self.artifacts.save_cohort(cohort)
        write(self.path / BEGUN, record.model_dump_json(indent=1))
        return self

    def run(
        self, cohort: Cohort | None = None, executor: Executor | None = None, earlier: Sequence[Path] = ()
    ) -> Study:
        """Run the study that was begun, from whatever stages it or the `earlier` studies have finished."""
        record = self._latest()
        store = ArtifactStore(self.artifacts.path, [folder / ARTIFACTS for folder in earlier])
        cohort = cohort or self.artifacts.cohort(record.cohort)
        study = engine.run(cohort, Recipe(**record.recipe), store=store, executor=executor)
        self.finish(study)
        return study

    def finish(self, study: Study) -> None:
        record = self._latest()
        folds = [*study.folds, study.final]
        for stage in (stage for fold in folds for stage in fold.all()):
            if not (self.artifacts.path / f"{stage.key}.npz").exists():
                self.artifacts[stage.key] = stage
        record.splits = self.artifacts.save_splits(study.splits)
        record.folds = [
            FoldKeys(steps=[stage.key for stage in fold.steps], models={n: s.key for n, s in fold.models.items()})
            for fold in folds
        ]
        record.summary, record.caveats = study.summary, study.caveats
        (self.path / MODEL).unlink(missing_ok=True)
        write(self.path / RECIPE, study.recipe.to_toml())
        write(self.path / FINISHED, record.model_dump_json())
        (self.path / BEGUN).unlink(missing_ok=True)
        self.artifacts.keep_only({record.cohort, record.splits, *(stage.key for fold in folds for stage in fold.all())})
        if not study.caveats:  # last, so that the results need not wait for it
            write(self.path / MODEL, model_bytes(Model.of(study)))

    def _latest(self) -> Record:
        """What was last begun here, which another process may have finished since."""
        return self.record(BEGUN if (self.path / BEGUN).exists() else FINISHED)

    def record(self, file: str = "") -> Record:
        path = self.path / (file or (FINISHED if self.finished else BEGUN))
        if not path.exists():
            raise InputError(f"“{self.path}” holds no study. Give the folder that `cancerdash train` printed.")
        with reading("The study"):
            text = path.read_bytes()
            check_format(Version.model_validate_json(text).format, "The study")
            return Record.model_validate_json(text)

    def load(self) -> Study:
        record = self.record()
        if not (record.summary and record.splits):
            raise InputError("The study is not finished. Resume it on the Results screen, or train it again.")
        *folds, final = (
            Stages(
                [self.artifacts.stage(key) for key in keys.steps],
                {n: self.artifacts.stage(k) for n, k in keys.models.items()},
            )
            for keys in record.folds
        )
        cohort, splits = self.artifacts.cohort(record.cohort), self.artifacts.splits(record.splits)
        return Study(cohort, Recipe(**record.recipe), splits, folds, final, record.summary, record.caveats)

    def model(self) -> Model:
        """The best model."""
        path = self.path / MODEL
        return read_model(Source(MODEL, path)) if path.exists() else Model.of(self.load())

    def delete(self) -> None:
        shutil.rmtree(self.path)
