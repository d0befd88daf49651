import errno
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cancerdash
from cancerdash.errors import InputError
from cancerdash.progress import listening
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.studies import Workspace, train
from tests import cohorts

RECIPE = cancerdash.Recipe(select="anova:k=4", models=["logistic", "knn"], folds=3)


@pytest.fixture
def stored(tmp_path):
    study = cancerdash.run(cohorts.table(messy=True), RECIPE, out=tmp_path / "study", workers=1)
    return study, tmp_path / "study"


def test_a_stored_study_opens_whole(stored):
    study, path = stored
    loaded = cancerdash.load_study(path)
    assert loaded.describe() == study.describe()
    assert loaded.cohort.fingerprint == study.cohort.fingerprint
    assert np.array_equal(loaded.once_each("knn").predictions, study.once_each("knn").predictions)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_it_is_private_to_its_owner(stored):
    assert {stat.S_IMODE(path.stat().st_mode) for path in (stored[1], *stored[1].rglob("*"))} == {0o600, 0o700}


def test_any_damaged_file_gets_a_message(stored):
    for file in (stored[1] / "study.json", *stored[1].glob("parts/*")):
        whole = file.read_bytes()
        half = len(whole) // 2
        for damaged in (whole[:half], whole[:half] + b"\xff" * 300 + whole[half + 300 :]):
            file.write_bytes(damaged)
            with pytest.raises(InputError, match="damaged"):
                cancerdash.load_study(stored[1])
        file.write_bytes(whole)


def test_a_newer_format_is_named(stored):
    (stored[1] / "study.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer cancerdash"):
        cancerdash.load_study(stored[1])


def test_a_rerun_takes_over_earlier_stages_and_outlives_the_earlier_study(workspace):
    cohort, studies = cohorts.table(), Workspace.at()
    first = studies.begin(cohort, RECIPE)
    seconds = train(first.path).seconds("knn")
    second = studies.begin(cohort, RECIPE.changed(models=["knn", "naive-bayes"]))
    assert train(second.path).seconds("knn") == seconds
    first.delete()
    assert list(second.load().summary.models) == ["knn", "naive-bayes"]
    second.delete()
    assert not [path for path in workspace.rglob("*") if path.is_file()]


def files_in(path):
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_a_replaced_study_leaves_nothing_behind_and_spares_the_users_files(stored):
    study, path = stored
    (path / "notes.txt").write_text("mine")
    new = cancerdash.run(cohorts.table(seed=5), RECIPE.changed(models="knn"), out=path, workers=1)
    assert new.summary == cancerdash.load_study(path).summary != study.summary
    assert cancerdash.load_model(path).name == "knn"
    assert cancerdash.Recipe.from_toml((path / "recipe.toml").read_text()) == new.recipe
    assert not list(path.rglob(f"{study.cohort.fingerprint}*"))
    assert (path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "names", [["recipe.toml"], ["model.zip"], ["begun.json"], ["study.json", "recipe.toml", "model.zip"]]
)
def test_a_users_own_files_are_never_overwritten(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text('{"name": "my study"}')
    before = files_in(tmp_path)
    with pytest.raises(InputError, match="Choose another folder"):
        cancerdash.run(cohorts.table(), RECIPE, out=tmp_path)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("failing", [".npy", ".npz", "begun.json", "recipe.toml", "study.json", "model.zip"])
def test_a_disk_that_fills_at_any_write_leaves_the_old_study_as_it_was(stored, monkeypatch, failing):
    def full(draft, target):
        if draft.suffix == ".part" and target.name.endswith(failing):
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(draft, target)

    (_, path), rename = stored, Path.replace
    before = files_in(path)
    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(InputError, match="No space left on device"):
        cancerdash.run(cohorts.table(seed=5), RECIPE.changed(models="knn"), out=path, workers=1)
    assert files_in(path) == before


def test_a_second_run_on_the_same_folder_is_refused(tmp_path):
    refusals = []

    def second_run(event):
        if not refusals:
            with pytest.raises(InputError, match="Another run") as refusal, ThreadPoolExecutor() as other:
                other.submit(cancerdash.run, cohorts.table(seed=5), RECIPE, out=tmp_path).result()
            refusals.append(refusal)

    with listening(second_run):
        first = cancerdash.run(cohorts.table(), RECIPE, out=tmp_path, workers=1)
    assert refusals
    assert cancerdash.load_study(tmp_path).describe() == first.describe()


def test_a_title_says_what_sets_a_study_apart_until_it_is_renamed():
    cohort, studies = cohorts.table(), Workspace.at()
    first, second = studies.begin(cohort, RECIPE), studies.begin(cohort, RECIPE.changed(select="fisher:k=2", seed=1))
    assert first.title == f"{cohort.name} · anova:k=4, logistic and knn"
    assert second.title == f"{cohort.name} · select fisher:k=2 · seed 1"
    second.rename("  Two\ngenes ")
    assert StudyFolder(second.path).title == "Two genes"
    second.delete()
    with pytest.raises(InputError, match="already deleted"):
        second.delete()
