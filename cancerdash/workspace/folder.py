"""One study on disk. `docs/storage.md` describes the files."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from cancerdash.data.cohort import Cohort
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.model.model import Model
from cancerdash.study.appraise import run_study
from cancerdash.study.executors.base import Executor
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stages
from cancerdash.study.study import Study
from cancerdash.workspace import format1
from cancerdash.workspace.artifacts import ArtifactStore
from cancerdash.workspace.files import check_format, flush, make_folder, reading, telling_write_errors, write
from cancerdash.workspace.model_file import model_bytes, read_model
from cancerdash.workspace.record import MOST_TITLE_LETTERS, FoldKeys, Record, Version

BEGUN, FINISHED, RECIPE, MODEL, TITLE = "begun.json", "study.json", "recipe.toml", "model.zip", "title.txt"
ARTIFACTS, ANALYSES, NEXT, LOCK = "parts", "extras", ".next-study", ".lock"


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def finished(self) -> bool:
        return (self.path / FINISHED).exists()

    @property
    def artifacts(self) -> ArtifactStore:
        return ArtifactStore(self.path / ARTIFACTS)

    def train(self, cohort: Cohort, recipe: Recipe, executor: Executor | None = None) -> Study:
        """Run a study in a folder that the user names. One that is here stays whole until the new one is."""
        recipe = recipe.for_cohort(cohort)
        self._check_replaceable()
        with self._locked(wait=False):
            if not self.finished:
                return self.begin(cohort, recipe)._run(cohort, executor)
            aside = StudyFolder(self.path / NEXT)
            try:
                study = aside.begin(cohort, recipe)._run(cohort, executor, [self.path])
                self._swap_in(aside)
            finally:
                shutil.rmtree(aside.path, ignore_errors=True)
            return study

    def begin(self, cohort: Cohort, recipe: Recipe, earlier: Sequence[Record] = ()) -> Self:
        """Store all that is needed to run or resume the study. Its title sets it apart from the `earlier` ones."""
        record = Record.of(cohort, recipe.for_cohort(cohort), earlier)
        self.artifacts.save_cohort(cohort)
        write(self.path / BEGUN, record.model_dump_json(indent=1))
        return self

    def run(
        self, cohort: Cohort | None = None, executor: Executor | None = None, earlier: Sequence[Path] = ()
    ) -> Study:
        """Run the study that was begun, from whatever stages it or the `earlier` studies have finished."""
        self.record()  # before the lock makes a folder where there is no study
        with self._locked(wait=True):
            return self._run(cohort, executor, earlier)

    def _run(self, cohort: Cohort | None, executor: Executor | None, earlier: Sequence[Path] = ()) -> Study:
        record = self._read(BEGUN if (self.path / BEGUN).exists() else FINISHED)
        store = ArtifactStore(self.artifacts.path, [folder / ARTIFACTS for folder in earlier])
        cohort = cohort or self.artifacts.cohort(record.cohort)
        study = run_study(cohort, Recipe(**record.recipe), store, executor)
        record.not_features = [name for name in cohort.columns.names if name not in study.cohort.columns.position]
        folds = [*study.folds, study.final]
        for stage in (stage for fold in folds for stage in fold.all()):
            if not (self.artifacts.path / f"{stage.key}.npz").exists():
                self.artifacts[stage.key] = stage
        record.splits, record.folds = self.artifacts.save_splits(study.splits), list(map(FoldKeys.of, folds))
        record.summary, record.appraisal, record.caveats = study.summary, study.appraisal, study.caveats
        write(self.path / RECIPE, study.recipe.to_toml())
        write(self.path / FINISHED, record.model_dump_json())
        self._tidy()
        # Last, so that the results need not wait for it.
        write(self.path / MODEL, model_bytes(replace(Model.of(study), title=record.title)))
        return study

    def _check_replaceable(self) -> None:
        """A file is a study's only if the folder's index says so."""
        taken = [name for name in (FINISHED, BEGUN, RECIPE, MODEL) if (self.path / name).exists()]
        for name in [name for name in taken if name in (FINISHED, BEGUN)] or taken:
            try:
                self._read(name)
            except InputError:
                raise InputError(
                    f"“{self.path}” holds a “{name}” that is not a study's, or cannot be read as one. "
                    "Choose another folder.",
                    "out",
                ) from None

    @contextmanager
    def _locked(self, wait: bool) -> Iterator[None]:
        lock = FileLock(self.path / LOCK, blocking=wait, mode=0o600)
        with telling_write_errors(self.path):
            make_folder(self.path)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"Another run is writing to “{self.path}”. Wait, or choose another.", "out") from None
        try:
            yield
        finally:
            lock.release()

    def _swap_in(self, new: "StudyFolder") -> None:
        """Only renames, which need no space. The index is the one that changes which study this is."""
        with telling_write_errors(self.path):
            files = [path for path in new.path.rglob("*") if path.is_file()]
            for path in files:
                flush(path)
            for path in new.artifacts.path.iterdir():
                path.replace(self.artifacts.path / path.name)
            (self.path / MODEL).unlink(missing_ok=True)  # without one, `model` fits it again
            for name in (FINISHED, RECIPE, MODEL):
                (new.path / name).replace(self.path / name)
            for path in self.path.glob(f"{ANALYSES}/*-{'[0-9a-f]' * 24}.json"):
                path.unlink()
        self._tidy()

    def _tidy(self) -> None:
        record = self._read(FINISHED)
        (self.path / BEGUN).unlink(missing_ok=True)
        stages = (key for fold in record.folds for key in (*fold.steps, *fold.models.values()))
        self.artifacts.keep_only({record.cohort, record.splits or "", *stages})

    def record(self) -> Record:
        return self._read(FINISHED if self.finished else BEGUN)

    def _read(self, index: str) -> Record:
        if not (self.path / index).exists():
            raise InputError(f"“{self.path}” holds no study. Give the folder that `cancerdash train` printed.")
        with reading("The study"):
            text = (self.path / index).read_bytes()
            check_format(Version.model_validate_json(text).format, "The study")
            return Record.model_validate_json(text)

    @property
    def title(self) -> str:
        """What the user called it, or else what sets it apart."""
        with suppress(OSError, ValueError):
            return (self.path / TITLE).read_text("utf-8")
        record = self.record()
        return record.title or f"{record.name} · {record.methods}"

    def rename(self, title: str) -> None:
        """An empty title brings back the first."""
        self.record()  # so that a study which is gone is not made again
        if title := " ".join(title.split())[:MOST_TITLE_LETTERS]:
            write(self.path / TITLE, title)
        else:
            (self.path / TITLE).unlink(missing_ok=True)

    def load(self) -> Study:
        record, store = self.record(), self.artifacts
        if not (record.summary and record.splits):
            raise InputError("The study is not finished. Resume it on the Results screen, or train it again.")
        *folds, final = (
            Stages(list(map(store.stage, keys.steps)), {name: store.stage(key) for name, key in keys.models.items()})
            for keys in record.folds
        )
        recipe, splits = Recipe(**record.recipe), store.splits(record.splits)
        cohort = recipe.arranged(store.cohort(record.cohort), record.not_features)
        study = Study(
            cohort, recipe, recipe.validation, splits, folds, final, record.summary, record.caveats, record.appraisal
        )
        return format1.migrated(study) if record.format == 1 else study

    def model(self) -> Model:
        """The best model."""
        path = self.path / MODEL
        return replace(read_model(Source(MODEL, path)) if path.exists() else Model.of(self.load()), title=self.title)

    def delete(self) -> None:
        """It is first moved out of sight, so that no half of a study is ever listed."""
        try:
            gone = self.path.rename(self.path.with_name(f".deleted-{self.path.name}"))
        except FileNotFoundError:
            raise InputError("That study was already deleted.") from None
        shutil.rmtree(gone)
