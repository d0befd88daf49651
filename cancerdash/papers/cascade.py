"""Gupta's cascade, from one set of cell measurements: malignant? Will it recur? In which year?

Most WPBC patients are also in WDBC, so a stage could meet someone it was trained on. Every patient of either set is
therefore dealt to one fold, and is only ever answered by stages trained on the other folds.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.read import read
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.splits import k_fold
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.model.intake.ranges import Ranges
from cancerdash.model.profile import Profile
from cancerdash.model.rows import Rows
from cancerdash.outcomes.classes import Classes
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.intervals import HeldOut, Resampling
from cancerdash.study.recipe import Recipe
from cancerdash.words import quoted

DIAGNOSIS = Recipe(prepare="standardize", select=(), models="logistic")
PROGNOSIS = Recipe(prepare="standardize", select=(), models="cox")
HORIZON = 5  # years
FOLDS, STRANGER = 5, -1
ALIKE = 0.9  # two rows are one patient's when this share of their measurements are equal
PUBLISHED_SHARES = {"Support vector machine": 0.08, "Decision tree": 0.22, "Random forest": 0.21}


class StageScore(NamedTuple):
    question: str
    measure: str
    score: Score  # held out; guessing gives 0.5

    @property
    def beats_guessing(self) -> bool:
        return self.score.low > 0.5


class Answer(NamedTuple):
    malignant: float
    outlook: Array  # one prediction of the follow-up's outcome
    cautions: list[str]


class PaperModel(NamedTuple):
    """What one of the paper's classifiers says of each malignant WDBC case."""

    name: str
    accuracy: Score  # of "will it recur?", on held-out WPBC patients
    recurs: Array
    year: Array  # of the recurrence or, where none is predicted, of the last disease-free visit


@dataclass(frozen=True)
class Cascade:
    biopsies: Cohort  # WDBC
    followed: Cohort  # WPBC, with the same columns

    @classmethod
    def of_samples(cls) -> "Cascade":
        biopsies, _ = read(["wdbc"], Roles(), Layout())
        followed, _ = read(["wpbc"], Roles(drop=("tumor_size", "lymph_nodes")), Layout())
        return cls(biopsies, followed)

    @property
    def outcome(self) -> TimeToEvent:
        assert isinstance(self.followed.outcome, TimeToEvent)
        return self.followed.outcome

    @cached_property
    def twins(self) -> Array:
        """For each WPBC row, the WDBC row with the same measurements, or `STRANGER`."""
        return _row_among(self.followed.values, self.biopsies.values)

    @cached_property
    def folds(self) -> tuple[Array, Array]:
        """The fold of each WDBC row, and of each WPBC row.

        Some patients were measured anew for the second set and cannot be matched. So all malignant rows without a twin
        share fold 0: whoever they are, they are left out together.
        """
        matched = np.flatnonzero(self.twins != STRANGER)
        of_followed = np.zeros(len(self.followed), int)
        splits = k_fold(self.outcome.strata[matched], matched, FOLDS - 1, np.random.default_rng(0))
        for number, split in enumerate(splits, 1):
            of_followed[matched[split.test]] = number
        of_biopsies = np.where(self.biopsies.outcome.y == 1, 0, np.arange(len(self.biopsies)) % FOLDS)
        of_biopsies[self.twins[matched]] = of_followed[matched]
        return of_biopsies, of_followed

    @cached_property
    def stages(self) -> list[StageScore]:
        """Each stage's score, by cross-validation on its own set."""
        diagnosis = engine.run(self.biopsies, DIAGNOSIS, executor=Processes(1)).summary.overall
        study = engine.run(self.followed, PROGNOSIS, executor=Processes(1))
        by_horizon = f"time_auc@{self.outcome.checkpoints.index(self.outcome.horizons()[HORIZON])}"
        rows, predictions = study.once_each(study.best)
        recurred = self.outcome.y["event"][rows]
        by_year = predictions[recurred]
        by_year["risk"] = -self.year(by_year)  # what is scored is the year that is shown
        timing = study.resampling.scores([HeldOut(rows[recurred], by_year)])
        return [
            StageScore("Is it malignant?", "AUC", diagnosis["auc"]),
            StageScore("Will it recur?", f"AUC at {HORIZON} years", study.summary.models[study.best][by_horizon]),
            StageScore("In which year?", "C-index among those who recurred", timing["c_index"]),
        ]

    def year(self, predictions: Array) -> Array:
        """If it recurs within the years in reach, the year by which it is as likely as not to have done so."""
        chance = 1 - predictions["survival"][..., list(self.outcome.horizons().values())]
        return (chance >= chance[..., -1:] / 2).argmax(axis=-1) + 1

    @cached_property
    def ranges(self) -> Ranges:
        """What a biopsy's measurements can be, by the rules of any model's columns."""
        cohort = self.biopsies
        profile = Profile.of(cohort.values, cohort.columns, np.arange(len(cohort)), cohort.fingerprint)
        return Ranges(profile, cohort.columns, np.zeros(len(cohort.columns), bool))

    def refusal(self, measurements: Array) -> str:
        """Why these (30,) measurements get no answer, or "". Neither set has a gap in them, so none may be missing."""
        if missing := list(compress(self.biopsies.columns.names, np.isnan(measurements))):
            return f"The cascade needs every measurement, and lacks {quoted(missing)}."
        return self.ranges.refusals(Rows(measurements[None])).get(0, "")

    def answer(self, measurements: Array) -> Answer:
        if refusal := self.refusal(measurements):
            raise InputError(refusal)
        fold, row = STRANGER, measurements[None]
        for cohort, folds in zip((self.biopsies, self.followed), self.folds, strict=True):
            if (twin := _row_among(row, cohort.values)[0]) != STRANGER:
                fold = folds[twin]
        malignant = _predicted(self.biopsies, DIAGNOSIS, self.folds[0] != fold, row)["probability"][0, 1]
        outlook = _predicted(self.followed, PROGNOSIS, self.folds[1] != fold, row)[0]
        return Answer(float(malignant), outlook, self.ranges.cautions(Rows(row))[0])

    @cached_property
    def malignant(self) -> Array:
        return np.flatnonzero(self.biopsies.outcome.y == 1)

    @cached_property
    def expected_share(self) -> float:
        """The share of WDBC's malignant cases that are expected to recur by the horizon, allowing for censoring."""
        free = [
            _predicted(self.followed, PROGNOSIS, self.folds[1] != fold, self._malignant_of(fold))["survival"]
            for fold in range(FOLDS)
        ]
        return float(1 - np.concatenate(free)[:, self.outcome.horizons()[HORIZON]].mean())

    @cached_property
    def as_in_the_paper(self) -> list[PaperModel]:
        return [self._paper_model(name, model) for name, model in zip(PUBLISHED_SHARES, _classifiers(), strict=True)]

    def _paper_model(self, name: str, model: Any) -> PaperModel:
        """The last visit is taken as an outcome: one classifier for recurrence, and one for the year in each branch."""
        values, recurred = self.followed.values, self.outcome.y["event"]
        years = np.ceil(self.outcome.y["time"] / self.outcome.timescale.axis_unit).clip(1).astype(int)
        called, recurs, year = np.zeros(len(values), int), [], []
        for fold in range(FOLDS):
            train, cases = self.folds[1] != fold, self._malignant_of(fold)
            called[~train] = model.fit(values[train], recurred[train]).predict(values[~train])
            recurs.append(model.predict(cases))
            branches = (train & recurred, train & ~recurred)
            year.append(np.where(recurs[-1], *(model.fit(values[b], years[b]).predict(cases) for b in branches)))
        classes = Classes("recurrence", recurred.astype(int), ("no", "yes"))
        held_out = HeldOut(np.arange(len(values)), classes.call(np.eye(2)[called]))
        accuracy = Resampling(classes, self.followed.groups).scores([held_out])["accuracy"]
        return PaperModel(name, accuracy, np.concatenate(recurs), np.concatenate(year))

    def _malignant_of(self, fold: int) -> Array:
        return self.biopsies.values[self.malignant[self.folds[0][self.malignant] == fold]]


def _row_among(rows: Array, others: Array) -> Array:
    equal = np.isclose(rows[:, None], others, rtol=1e-6).mean(axis=2)
    return np.where(equal.max(axis=1) >= ALIKE, equal.argmax(axis=1), STRANGER)


def _predicted(cohort: Cohort, recipe: Recipe, training: Array, values: Array) -> Array:
    """Predictions for `values` from the recipe's model, fitted to the rows in the mask `training`."""
    rows = np.flatnonzero(training)
    return cohort.outcome.take(rows).predict(engine.fit_on(cohort, recipe, rows), values)


def _classifiers() -> list[Any]:
    """The paper gives no settings, so these are close to scikit-learn's. Each calls the likelier class."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    forest = RandomForestClassifier(50, random_state=0)
    return [make_pipeline(StandardScaler(), SVC()), DecisionTreeClassifier(random_state=0), forest]
