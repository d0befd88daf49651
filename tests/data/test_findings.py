import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash.data.vocabulary import positive_of
from cancerdash.errors import InputError

ROWS = 240
RECIPE = cancerdash.Recipe(models=["knn:k=1", "decision-tree"], folds=5)


@pytest.fixture
def noise():
    """Labels that the features say nothing of, sorted by label."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 6)).round(3), columns=list("abcdef"))
    return frame.assign(diagnosis=np.repeat(["benign", "malignant"], ROWS // 2))


def found(cohort, kind):
    return [finding for finding in cohort.findings if finding.kind == kind]


def auc(cohort):
    return cancerdash.run(cohort, RECIPE, workers=1).summary.overall["auc"]


def at_chance(cohort):
    return auc(cohort).low < 0.5 < auc(cohort).high


IDS = {
    "id": np.arange(ROWS) * 17 + 5,
    "Unnamed: 0": np.arange(ROWS),
    "ref": 90_000 + np.cumsum(np.random.default_rng(1).integers(1, 900, ROWS)),
    "slide": [f"B24-{row:04d}" for row in range(ROWS)],
    "phone": 5_550_000 + np.arange(ROWS) * 31,
    "seen": pd.date_range("2020-01-01", periods=ROWS).strftime("%d/%m/%Y"),
    "story": [f"felt well at the visit of week {row}" for row in range(ROWS)],
}


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("shuffled", [False, True])
def test_an_id_that_follows_the_outcome_is_left_out(noise, name, shuffled):
    frame = noise.assign(**{name: IDS[name]})
    cohort = cancerdash.read(frame.sample(frac=1, random_state=0) if shuffled else frame)
    assert cohort.columns.names == tuple("abcdef")
    assert name in {column for finding in cohort.findings for column in finding.columns}


@pytest.mark.slow
def test_with_a_leaking_id_random_labels_score_at_chance_unless_it_is_kept(noise):
    frame = noise.assign(id=IDS["id"])
    assert found(cancerdash.read(frame), "identifier")
    assert at_chance(cancerdash.read(frame))
    kept = cancerdash.read(frame, keep="id")
    assert auc(kept).value > 0.9
    assert found(kept, "kept")[0].caution


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "spelled"), [("patient", "P{}"), ("SubjectID", "{}"), ("mrn", "00{}"), ("who", "K-{}"), ("nr2", "{}")]
)
def test_a_patients_three_rows_stay_together(noise, name, spelled):
    frame = noise.assign(**{name: [spelled.format(row * 3) for row in range(ROWS)]}).loc[np.repeat(range(ROWS), 3)]
    frame[list("abcdef")] += np.random.default_rng(1).normal(0, 0.01, (3 * ROWS, 6))
    frame = frame.assign(sample_id=np.arange(3 * ROWS)).sample(frac=1, random_state=0).reset_index(drop=True)
    cohort = cancerdash.read(frame)
    assert found(cohort, "repeated-patients")[0].columns == (name,)
    assert cohort.describe()["patients"] == ROWS
    assert at_chance(cohort)
    assert auc(cancerdash.read(frame, patient="")).value > 0.9


@pytest.mark.slow
def test_copied_rows_stay_together_even_under_new_ids(noise):
    frame = pd.concat([noise, noise], ignore_index=True).assign(id=range(2 * ROWS))
    cohort = cancerdash.read(frame)
    assert found(cohort, "duplicate-rows")[0].rows == tuple(range(ROWS + 1, 2 * ROWS + 1))
    assert at_chance(cohort)
    assert auc(cancerdash.read(frame, split_copies=True)).value > 0.8


def test_rows_that_are_equal_because_the_columns_are_coarse_are_not_copies(noise):
    cohort = cancerdash.read(noise.assign(**{name: (noise[name] > 0).astype(int) for name in "abcdef"}))
    assert not found(cohort, "duplicate-rows")
    assert cohort.describe()["patients"] == ROWS


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("flag", lambda sick, rng: sick * 1),
        ("icd", lambda sick, rng: np.where(sick, rng.choice(["C50", "C34"], ROWS), "D24")),
        ("score", lambda sick, rng: sick * 10 + rng.random(ROWS)),
        ("tumour_size", lambda sick, rng: np.where(sick, rng.normal(20, 5, ROWS), np.nan)),
        ("followup_months", lambda sick, rng: rng.integers(1, 99, ROWS)),
        ("vitalStatus", lambda sick, rng: rng.choice(["alive", "dead"], ROWS)),
        ("chemo after diagnosis", lambda sick, rng: sick * rng.integers(2, size=ROWS)),
        ("days_to_death", lambda sick, rng: rng.integers(1, 99, ROWS)),
    ],
)
def test_a_column_that_restates_or_follows_the_outcome_is_left_out(noise, name, make):
    column = make((noise["diagnosis"] == "malignant").to_numpy(), np.random.default_rng(0))
    cohort = cancerdash.read(noise.assign(**{name: column}))
    assert cohort.columns.names == tuple("abcdef")
    assert found(cohort, "outcome-leak")[0].columns == (name,)


def test_a_strong_marker_is_flagged_and_kept(noise):
    cohort = cancerdash.read(noise.assign(a=noise["a"] + 3.5 * (noise["diagnosis"] == "malignant")))
    (finding,) = found(cohort, "outcome-leak")
    assert (finding.columns, finding.caution) == (("a",), True)
    assert "a" in cohort.columns.names


def test_real_features_with_suspicious_names_or_values_are_kept(noise):
    rng = np.random.default_rng(0)
    real = {
        "ID1": rng.integers(0, 900, ROWS),
        "er_status": rng.choice(["+", "-"], ROWS),
        "family history of death": rng.integers(2, size=ROWS),
        "platelets": rng.choice(np.arange(150_000, 450_000), ROWS, replace=False),
        "age": np.sort(rng.integers(30, 80, ROWS)),
        "age at entry": np.tile(np.arange(40, 70), ROWS // 30),
        "T": rng.integers(1, 5, ROWS),
        "prothrombin time": rng.normal(12, 1, ROWS),
        "5-FU": rng.integers(2, size=ROWS),
        "fat free mass": rng.normal(50, 5, ROWS),
    }
    assert cancerdash.read(noise.assign(**real)).columns.names == (*"abcdef", *real)


def test_rows_without_an_outcome_and_columns_without_variety_are_left_out(noise):
    noise.loc[[2, 7], "diagnosis"] = None
    noise.loc[5, "a"] = np.nan
    cohort = cancerdash.read(noise.assign(site="here", blank=np.nan))
    assert (len(cohort), cohort.columns.names) == (ROWS - 2, tuple("abcdef"))
    assert found(cohort, "missing-outcome")[0].rows == (3, 8)
    assert found(cohort, "constant")[0].columns == ("site", "blank")
    assert "1 gap in 1 column" in found(cohort, "missing-values")[0].message


def test_a_small_class_lowers_the_folds_and_changes_the_headline(noise):
    cohort = cancerdash.read(noise[:127])
    assert found(cohort, "imbalance")
    assert found(cohort, "small-class")
    assert cancerdash.Recipe().for_cohort(cohort).folds == 7
    assert cohort.outcome.headline[1] == "balanced_accuracy"


@pytest.mark.parametrize(
    ("positive", "other"),
    [
        *(("M", "B"), ("malignant", "benign"), ("recurrence-events", "no-recurrence-events"), ("R", "N")),
        *(("1:DECEASED", "0:LIVING"), ("cancer", "normal"), ("Tumor", "Non-Tumor"), ("case", "control"), ("2", "1")),
        *(("1:Recurred/Progressed", "0:DiseaseFree"), ("AD", "healthy"), ("yes", "no"), ("TRUE", "FALSE")),
    ],
)
def test_the_positive_class_is_the_disease_whatever_the_order_or_size(positive, other):
    assert positive_of([positive, other], [90, 10]) == positive_of([other, positive], [90, 10]) == positive


def test_an_unclear_outcome_is_asked_for(noise):
    cohort = cancerdash.read(noise.rename(columns={"diagnosis": "arm"}).replace({"benign": "x", "malignant": "y"}))
    assert cohort.describe()["outcome"] is None
    with pytest.raises(InputError, match="It could be the classes in “arm”"):
        cancerdash.run(cohort)


def test_classes_can_be_merged_left_out_or_set_against_the_rest(noise):
    frame = noise.assign(diagnosis=np.tile(["a", "b", "c"], ROWS // 3))
    assert cancerdash.read(frame, merge={"a": "ab", "B": "ab"}).outcome.counts()["classes"] == {"ab": 160, "c": 80}
    assert cancerdash.read(frame, positive="b").outcome.labels == ("the rest", "b")
    assert len(cancerdash.read(frame, omit="c")) == 160


def test_a_column_called_class_may_number_many_classes():
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=200), "Class": np.arange(200) % 20})
    assert len(cancerdash.read(frame).outcome.labels) == 20
    assert not cancerdash.read(frame.rename(columns={"Class": "outcome"})).outcome.name


def test_of_two_columns_that_are_one_the_second_is_left_out(noise):
    grade = np.arange(ROWS) % 3
    same = {"wording": np.array(["well", "moderate", "poor"])[grade], "inches": (noise["a"] / 2.54).round(2)}
    alike = {"high": (grade == 2) * 1, "close": noise["b"] + noise["c"] / 5}
    frame = noise.assign(grade=grade, **same, **alike)
    frame.loc[3, "wording"] = None
    cohort = cancerdash.read(frame)
    assert cohort.columns.names == (*"abcdef", "grade", *alike)
    assert "“wording” (the same as “grade”)" in found(cohort, "twin-columns")[0].message
    assert cancerdash.read(frame, keep="wording").protected() is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("muc16", ["0"] * (ROWS - 40) + [f"R{place}S" for place in range(40)]),
        ("m", [f"8{code:02}0/3" for code in np.random.default_rng(0).integers(40, size=ROWS)]),
        ("town", [f"town {number}" for number in np.random.default_rng(0).integers(40, size=ROWS)]),
        ("number", np.random.default_rng(0).integers(1, 20, ROWS)),
        ("case", np.random.default_rng(0).integers(2, size=ROWS)),
    ],
)
def test_a_column_of_many_codes_is_not_the_patient(noise, name, values):
    cohort = cancerdash.read(noise.assign(**{name: values}))
    assert (cohort.describe()["patients"], cohort.columns.names[-1], cohort.questions) == (ROWS, name, ())


def test_what_may_be_a_patient_or_a_category_is_kept_together_and_asked_about(noise):
    frame = noise.assign(who=[f"K{row // 4}" for row in range(ROWS)])
    cohort = cancerdash.read(frame)
    (question,) = cohort.questions
    assert (cohort.describe()["patients"], question.about, question.blocking) == (ROWS // 4, "patient", False)
    for answer, patients in zip(question.answers, (ROWS // 4, ROWS), strict=True):
        answered = cancerdash.read(frame, **answer.options)
        assert (answered.describe()["patients"], answered.questions) == (patients, ())
    assert cancerdash.read(frame.assign(patient_id=range(ROWS))).describe()["patients"] == ROWS


@pytest.mark.parametrize(("spellings", "patients"), [(("N{}", "T{}"), ROWS // 2), (("S{}0", "S{}1"), ROWS)])
def test_a_tumour_and_its_normal_tissue_are_one_patient(noise, spellings, patients):
    samples = [spelling.format(number) for spelling in spellings for number in range(ROWS // 2)]
    assert cancerdash.read(noise.assign(sample=samples)).describe()["patients"] == patients


def test_scores_that_go_together_are_neither_copies_nor_leaks():
    rng = np.random.default_rng(0)
    sick = np.arange(700) % 3 == 0
    severity = np.where(sick, rng.uniform(3, 9, 700), rng.exponential(0.4, 700))
    frame = (
        pd.DataFrame(1 + rng.poisson(severity[:, None], (700, 9)).clip(0, 9))
        .add_prefix("score ")
        .assign(label=sick * 1)
    )
    assert not found(cancerdash.read(frame), "duplicate-rows")
    assert len(cancerdash.read(frame).columns) == 9
    assert found(cancerdash.read(pd.concat([frame, frame])), "duplicate-rows")


def test_an_undone_protection_can_be_put_back(noise):
    frame = noise.assign(patient_id=np.arange(ROWS) // 2, flag=np.arange(ROWS) >= ROWS // 2)
    undone = cancerdash.read(frame, patient="", keep=["flag", "a"])
    assert (undone.kept_against_advice, found(undone, "repeated-patients")[0].caution) == (("flag",), True)
    assert undone.protected().fingerprint == cancerdash.read(frame).fingerprint
    assert cancerdash.read(frame).protected() is None


@pytest.mark.parametrize("genes", [6, 300])
def test_many_markers_that_each_part_the_classes_are_not_leaks(noise, genes):
    sick = (noise["diagnosis"] == "malignant").to_numpy()
    values = np.random.default_rng(0).normal(size=(ROWS, genes))
    values[:, :5] += 12 * sick[:, None]
    frame = pd.DataFrame(values).add_prefix("g").assign(diagnosis=noise["diagnosis"], flag=sick * 1)
    assert len(cancerdash.read(frame).columns) == genes
