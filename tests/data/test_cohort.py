"""Building a cohort: rows by conditions, columns by name, follow-up from dates, and its annotations."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cancerdash
from cancerdash import InputError
from cancerdash.data import dates
from cancerdash.workspace.artifacts import ArtifactStore

ROWS = 120


@pytest.fixture
def registry():
    rng = np.random.default_rng(0)
    diagnosed = pd.Timestamp("2001-01-01") + pd.to_timedelta(rng.integers(3000, size=ROWS), "D")
    return pd.DataFrame(
        {
            "patient_id": [f"P{row // 2}" for row in range(ROWS)],
            "name": [f"Person {row // 2}" for row in range(ROWS)],
            "birth_date": diagnosed - pd.Timedelta(days=20_000),
            "age": rng.integers(30, 90, ROWS),
            "stage": rng.choice(["I", "II", "III, spread", None], ROWS),
            "size": rng.choice(["<=20", ">20"], ROWS),
            "diagnosed": diagnosed,
            "seen": diagnosed + pd.to_timedelta(rng.integers(500, 2000, ROWS), "D"),
            "status": rng.choice(["Alive", "Dead"], ROWS),
        }
    )


def read(frame, **options):
    return cancerdash.read(frame, **{"start": "diagnosed", "end": ["seen"], "event": "status"} | options)


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("stage=i", "stage == 'I'"),
        ("Stage = I,III, spread", "stage in ('I', 'III, spread')"),
        ("stage!=II", "stage in ('I', 'III, spread')"),
        ("stage=", "stage != stage"),
        ("age>=50", "age >= 50"),
        ("age<50", "age < 50"),
        ("size=<=20", "`size` == '<=20'"),
        ("diagnosed>2005-03-31", "diagnosed > '2005-03-31'"),
        ("diagnosed<2005", "diagnosed < '2005-01-01'"),
    ],
)
def test_a_condition_keeps_the_rows_that_pandas_does(registry, condition, query):
    wanted = registry.query(query)
    assert (
        read(registry, where=[condition]).outcome.y["time"].tolist()
        == (wanted.seen - wanted.diagnosed).dt.days.tolist()
    )


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("stage=IIII", "no value in “stage”"),
        ("stage>I", "have no order"),
        ("ages>3", "Did you mean “age”"),
        ("age", "Write it as"),
        ("age>old", "not a number"),
        ("age>200", "No row"),
        ("diagnosed>03/04/2005", "year-month-day"),
    ],
)
def test_a_condition_that_cannot_be_met_says_why(registry, condition, message):
    with pytest.raises(InputError, match=message) as error:
        read(registry, where=[condition])
    assert error.value.option == "where"


def test_the_flow_counts_the_rows_and_patients_that_each_step_removed(registry):
    registry.loc[:19, "seen"] = None
    cohort = read(registry, where=["age>=50", "stage=I,II"])
    stages = [registry, registry.query("age >= 50"), registry.query("age >= 50 and stage in ('I', 'II')")]
    stages.append(stages[-1].dropna(subset="seen"))
    assert [step.rows for step in cohort.flow] == (-np.diff([len(each) for each in stages])).tolist()
    assert [step.patients for step in cohort.flow] == (
        -np.diff([each.patient_id.nunique() for each in stages])
    ).tolist()


def test_chosen_features_leave_the_rest_as_annotations_but_nothing_personal_is_stored(registry, tmp_path):
    cohort = read(registry, features=["AGE"], patient="")
    store = ArtifactStore(tmp_path)
    stored = store.cohort(store.save_cohort(cohort))
    assert stored.describe() == cohort.describe()
    assert stored.column_names == ("stage", "size", "diagnosed", "seen", "status", "age")
    assert stored.column("Size").texts("size") == registry["size"].tolist()
    assert (stored.column("diagnosed")["diagnosed"] >= dates.ordinal("2005-06-01")).tolist() == (
        registry.diagnosed >= "2005-06-01"
    ).tolist()
    assert stored.protected().describe()["patients"] == ROWS // 2
    assert stored.describe()["columns"]["stage"] == {
        "role": "not-chosen",
        "type": "category",
        "missing": registry.stage.isna().sum(),
    }


def test_a_feature_can_become_an_annotation(registry):
    cohort = read(registry).without(["stage"])
    assert cohort.columns.names == ("age", "size")
    assert cohort.take(np.arange(5)).column("stage").texts("stage") == registry.stage[:5].fillna("").tolist()


def test_follow_up_ends_at_the_earliest_date_and_an_event_may_be_a_date(registry):
    relapsed = (registry.diagnosed + pd.Timedelta(days=1000)).where(np.arange(ROWS) % 2 == 0)
    outcome = read(registry.assign(relapse_date=relapsed), end=["relapse_date", "seen"], event="relapse_date").outcome
    followed = (registry.seen - registry.diagnosed).dt.days
    came = relapsed.notna() & (followed >= 1000)
    assert outcome.y["time"].tolist() == followed.mask(came, 1000).tolist()
    assert (outcome.y["event"].tolist(), outcome.endpoint) == (came.tolist(), "recurrence")


def test_a_day_and_a_month_that_could_be_swapped_are_asked_for(registry):
    frame = registry.assign(diagnosed="01/02/2010", seen=[f"01/{month:02}/2010" for month in range(3, 13)] * 12)
    (question,) = (each for each in read(frame).questions if each.blocking)
    assert (question.option, len(question.answers)) == ("date_order", 2)
    assert read(frame, date_order="day-first").outcome.y["time"][0] == 28
    assert read(frame, date_order="month-first").outcome.y["time"][0] == 1


@settings(max_examples=25)
@given(
    st.dates(date(1970, 1, 1), date(2020, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d 08:30", "%d.%m.%Y", "%m/%d/%y", "%d%b%Y", "%d-%b-%y", "%B %d, %Y", "%d %B %Y"]
    ),
)
def test_dates_are_read_however_they_are_written(first, spelling):
    days = [first + timedelta(days=step) for step in range(0, 40, 3)]
    texts = [day.strftime(spelling) for day in days]
    (order,) = dates.possible_orders(texts)
    assert dates.parsed(texts, order).tolist() == [(day - date(1970, 1, 1)).days for day in days]


def test_the_three_worked_cohorts_read_from_their_files(shared):
    folder = shared / "data/cohorts"
    relapse = cancerdash.read(folder / "metabric_clinical.csv", where=["ER_IHC=Positve"], event="RFS_STATUS")
    assert (len(relapse), relapse.outcome.events, relapse.outcome.time_name) == (1735, 689, "RFS_MONTHS")
    deaths = cancerdash.read(folder / "melanoma_registry.csv.gz", start="dx", end=["exit"], positive="Dead: cancer")
    assert (deaths.outcome.events, deaths.outcome.y["competing"].sum()) == (1913, 1134)
    assert not {"surv_mm", "surv_yy", "yexit"} & set(deaths.columns.names)
    genes = cancerdash.read(folder / "metabric_genes.csv.gz")
    assert (genes.describe()["patients"], genes.outcome.events) == (237, 103)
    assert not relapse.questions + deaths.questions + genes.questions
