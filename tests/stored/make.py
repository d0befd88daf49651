"""Store studies and models in today's format, with what they give: `python -m tests.stored.make`.

Run it once for each new format. What a release has stored is never made again.
"""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import cancerdash
from cancerdash import Model, Recipe
from cancerdash.workspace.files import FORMAT
from tests import cohorts

STUDIES = {
    "classes": (
        ("table", "classes"),
        Recipe(
            prepare=("log", "standardize"),
            select="anova:k=5",
            models=(
                *("logistic", "svm", "random-forest:trees=3,depth=3", "knn", "naive-bayes", "decision-tree:depth=3"),
                *("ann:neurons=3", "c50", "boosting:trees=3", "vote:members=logistic+naive-bayes+knn"),
            ),
        ),
    ),
    "recurrence": (("table", "time-to-event"), Recipe(select="pca:k=3", models=("cox", "survival-boosting:trees=3"))),
    "images": (("images", "classes"), Recipe(prepare="equalize", models="cnn:size=16,filters=2,units=4,epochs=2")),
}
ROWS = 60


def answers(model, study):
    return model.estimand.probability(model.predict_values(study.cohort.values[:5])).tolist()


def store(kind, recipe, folder):
    cohort = cohorts.make(*kind, seed=0).take(np.arange(ROWS))
    study = cancerdash.run(cohort, recipe.changed(folds=2), out=folder / "study", workers=1)
    expected = {"scores": study.describe()["models"], "best": study.best, "answers": {}}
    for number, name in enumerate(study.ranked):
        cancerdash.save_model(model := Model.of(study, name), folder / f"model-{number}.zip")
        expected["answers"][f"model-{number}.zip"] = answers(model, study)
    (folder / "expected.json").write_text(json.dumps(expected))


def main():
    for name, (kind, recipe) in STUDIES.items():
        target = Path(__file__).with_name(f"format-{FORMAT}-{name}.zip")
        with tempfile.TemporaryDirectory() as draft, zipfile.ZipFile(target, "w", zipfile.ZIP_LZMA) as archive:
            store(kind, recipe, Path(draft))
            for path in sorted(Path(draft).rglob("*.*")):
                archive.write(path, path.relative_to(draft))


if __name__ == "__main__":
    main()
