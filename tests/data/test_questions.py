"""Known, or asked: the outcome, the event's direction and the unit of time."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash import InputError

ROWS = 300


@pytest.fixture
def trial():
    """Five years of entry, and eight of follow-up in all. `came` is the truth."""
    rng = np.random.default_rng(0)
    size = rng.gamma(5, 5, ROWS).round(1)
    comes, ends = rng.exponential(2500 * np.exp(-(size - 25) / 30)), rng.uniform(1100, 2900, ROWS)
    columns = {"age": rng.integers(35, 85, ROWS), "size": size, "time": np.minimum(comes, ends).round() + 1}
    return pd.DataFrame(columns), comes <= ends


def asked(cohort):
    return {question.about: question for question in cohort.questions}


def answer(frame, cohort, about, choice=0):
    """The cohort after one click."""
    chosen = asked(cohort)[about].answers[choice]
    return cancerdash.read(
        frame,
        **cohort.roles.answered(chosen).model_dump(exclude_defaults=True),
        **cohort.layout.answered(chosen).model_dump(exclude_defaults=True),
    )


def events(cohort):
    return cohort.outcome.y["event"].tolist()


@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [("status", 0, 1), ("status", 1, 2), ("delta", 0, 1), ("cens", 0, 1), ("status", "A", "D"), ("cnsr", 1, 0)],
)
def test_a_plain_file_asks_nothing(trial, name, no, yes):
    frame, came = trial
    cohort = cancerdash.read(frame.assign(**{name: np.where(came, yes, no)}))
    assert (cohort.questions, cohort.outcome.unit, events(cohort)) == ((), "days", came.tolist())


@pytest.mark.parametrize(
    "witness",
    [
        lambda came: {"death_from_cancer": np.where(came, ["Died of Disease", "Died of Other Causes"] * 150, "Living")},
        lambda came: {"date_of_death": np.where(came, "2019-05-20", None)},
        lambda came: {},  # the times alone
    ],
)
def test_survival_of_one_is_not_read_as_death(trial, witness):
    frame, came = trial
    frame = frame.rename(columns={"time": "overall_survival_days"}).assign(overall_survival=~came * 1, **witness(came))
    cohort = cancerdash.read(frame)
    assert (cohort.questions, events(cohort), cohort.columns.names) == ((), came.tolist(), ("age", "size"))
    (finding,) = (each for each in cohort.findings if each.kind == "event-coding")
    assert finding.undo.options == {"positive": "1"}


@pytest.mark.parametrize(
    ("name", "no", "yes"), [("status", 1, 0), ("death", 2, 1), ("censor", 1, 0), ("status", "x", "w")]
)
def test_an_event_that_the_times_do_not_bear_out_is_asked_for(trial, name, no, yes):
    frame, came = trial
    frame = frame.assign(**{name: np.where(came, yes, no)})
    cohort = cancerdash.read(frame)
    assert cohort.describe()["outcome"] is None
    choice = [each.options["positive"] for each in asked(cohort)["event"].answers].index(str(yes))
    assert events(answer(frame, cohort, "event", choice)) == came.tolist()


@pytest.mark.parametrize(("longest", "units"), [(365, 3), (28, 4), (424, 3)])
def test_a_unit_that_is_open_is_asked_for_and_does_not_stop_a_study(trial, longest, units):
    frame, came = trial
    frame = frame.assign(time=frame["time"] * longest / frame["time"].max(), status=came * 1)
    cohort = cancerdash.read(frame)
    cohort.check()
    assert (cohort.describe()["unit"], len(asked(cohort)["unit"].answers)) == (None, units)
    assert "year" not in " ".join([cohort.outcome.sentence(), *cohort.outcome.estimand.labels])
    in_weeks = answer(frame, cohort, "unit", 1)
    assert (in_weeks.questions, in_weeks.outcome.y["time"].max()) == ((), pytest.approx(longest * 7))


def test_another_column_can_give_the_unit(trial):
    frame, came = trial
    entry = pd.Timestamp("2010-01-20")
    frame = frame.assign(status=came * 1, first=entry, last=entry + pd.to_timedelta(frame["time"], "D"))
    assert cancerdash.read(frame.assign(time=(frame["time"] / 30.4).round(1))).outcome.unit == "months"


def test_of_three_values_the_event_is_asked_for_and_the_command_names_its_option(trial, tmp_path, command, refusal):
    frame, came = trial
    frame = frame.assign(status=np.where(came, [2, 2, 1] * 100, 0), protime=np.linspace(9, 17, ROWS).round(1))
    frame.to_csv(path := tmp_path / "liver.csv", index=False)
    (question,) = command("inspect", path)["questions"]
    assert (question["about"], question["option"]) == ("event", "--positive")
    assert "--positive" in refusal("train", path)
    printed = command("inspect", path, "--positive", "2")
    assert (printed["events"], printed["columns"]["protime"]["role"]) == ((frame["status"] == 2).sum(), "feature")
    assert [each["about"] for each in printed["questions"]] == ["competing"]
    assert command("inspect", path, "--positive", "2", "--positive", "1")["events"] == came.sum()


def test_another_kind_of_death_competes_and_the_lost_are_censored(trial):
    frame, came = trial
    status = np.where(came, ["Dead: cancer", "Dead: other"] * 150, ["Alive", "Alive", "Lost to follow-up"] * 100)
    frame = frame.assign(status=status)
    for competing in (None, "status"):
        outcome = cancerdash.read(frame, positive="Dead: cancer", competing=competing).outcome
        assert outcome.y["competing"].tolist() == (status == "Dead: other").tolist()
        assert (outcome.endpoint, outcome.competing) == ("death from the disease", "death from other causes")
    assert not cancerdash.read(frame, positive="Dead: cancer", competing="").outcome.competing
    either = answer(frame, cancerdash.read(frame), "event", -1)
    assert (events(either), either.outcome.endpoint, either.outcome.competing) == (came.tolist(), "death", "")


def test_a_value_of_the_event_can_be_left_out_or_merged_and_the_endpoint_named(trial):
    frame, came = trial
    frame = frame.assign(status=np.where(came, ["local", "distant"] * 150, ["alive", "alive", "moved"] * 100))
    cohort = cancerdash.read(frame, omit="moved", merge={"local": "back", "distant": "back"}, endpoint="any relapse")
    assert len(cohort) == (frame["status"] != "moved").sum()
    assert (cohort.outcome.events, cohort.outcome.subject, cohort.questions) == (came.sum(), "any relapse", ())
    assert [(step.reason, step.rows) for step in cohort.flow] == [("had “moved” in “status”", ROWS - len(cohort))]


def test_an_event_beside_two_dates_is_not_read_as_classes(trial):
    frame, came = trial
    start = pd.Timestamp("2010-01-01") + pd.to_timedelta(np.arange(ROWS) * 5, "D")
    days = frame.pop("time")
    last = start + pd.to_timedelta(days.to_numpy(), "D")
    frame = frame.assign(diagnosed=start.strftime("%d/%m/%Y"), seen=last.strftime("%d/%m/%Y"), recurrence=came * 1)
    cohort = cancerdash.read(frame)
    with pytest.raises(InputError, match="from “diagnosed” to “seen”") as error:
        cohort.check()
    assert error.value.option == "start"
    assert answer(frame, cohort, "outcome").outcome.y["time"].tolist() == days.tolist()


def test_a_diagnosis_among_many_codes_does_not_outrank_the_last_column(trial):
    frame, came = trial
    frame = frame.drop(columns="time").assign(Risk1Y=np.where(came, "T", "F"), phone=["555 0101", "555 0102"] * 150)
    frame.insert(0, "Diagnosis", ["DGN2", "DGN3", "DGN3", "DGN4", "DGN8"] * 60)
    offered = [each.options["target"] for each in asked(cancerdash.read(frame))["outcome"].answers]
    assert offered == ["Diagnosis", "Risk1Y"]


def test_two_endpoints_are_offered_each_with_its_own_time(trial):
    frame, came = trial
    frame = frame.rename(columns={"time": "ptime"}).assign(
        pstat=came * 1, futime=frame["time"][::-1].values, death=[0, 1] * 150
    )
    offered = [each.options for each in asked(cancerdash.read(frame))["outcome"].answers]
    assert offered == [{"time": "ptime", "event": "pstat"}, {"time": "futime", "event": "death"}]
    assert cancerdash.read(frame, time="ptime").outcome.name == "pstat"


def test_follow_up_that_is_split_over_two_columns_is_joined(trial):
    frame, came = trial
    days = frame.pop("time")
    split = {"days_to_death": days.where(came), "days_to_last_follow_up": days.where(~came)}
    frame = frame.assign(vital_status=np.where(came, "Dead", "Alive"), **split)
    cohort = answer(frame, cancerdash.read(frame), "outcome")
    assert (cohort.outcome.y["time"].tolist(), events(cohort)) == (days.tolist(), came.tolist())
    assert (cohort.columns.names, cohort.outcome.endpoint) == (("age", "size"), "death")
    halved = cancerdash.read(frame, time="days_to_death", event="vital_status")
    assert [each.caution for each in halved.findings if each.kind == "missing-time"] == [True]


def test_a_row_for_each_endpoint_is_asked_about(trial):
    frame, came = trial
    frame = frame.assign(id=range(ROWS), status=came * 1)
    frame = pd.concat([frame.assign(etype=1), frame.assign(etype=2, time=frame["time"] + 90)])
    cohort = cancerdash.read(frame)
    assert asked(cohort)["outcome"].blocking
    assert [len(answer(frame, cohort, "outcome", choice)) for choice in (0, 2)] == [ROWS, 2 * ROWS]
    assert not answer(frame, cohort, "outcome", 2).questions


def test_classes_that_ignore_their_follow_up_and_late_entry_get_a_caution(trial):
    frame, came = trial
    frame = frame.assign(status=came * 1, entry=(frame["time"] / 3).round())
    for options, kind in (({"target": "status"}, "censoring-ignored"), ({"drop": "entry"}, "late-entry")):
        assert [each.caution for each in cancerdash.read(frame, **options).findings if each.kind == kind] == [True]


PUBLIC = [
    ("cases/metabric_alive_is_1.csv", "", {"events": 103, "questions": []}),
    ("cases/short_days.csv", "", {"unit": None, "questions": ["--unit"]}),
    ("cases/short_months.csv", "", {"unit": None, "questions": ["--unit"]}),
    ("data/cohorts/mgus2.csv", "--time ptime --event pstat", {"unit": None, "events": 115}),
    ("data/cohorts/pbc.csv", "", {"outcome": None, "questions": ["--positive"]}),
    ("data/cohorts/pbc.csv", "--positive 2", {"events": 161, "features": 17}),
    ("cases/dates.csv", "", {"outcome": None, "questions": ["--start"]}),
    ("cases/thoracic_surgery.csv", "", {"outcome": None, "questions": ["--target"]}),
    ("cases/breast-cancer-wisconsin.data", "", {"rows": 699, "features": 9, "patients": 645, "questions": []}),
    ("cases/gbsg_coded_1_2.csv", "", {"events": 299, "unit": "days", "questions": []}),
    ("cases/mutation_as_patient.csv", "", {"patients": 237, "features": 3}),
    ("cases/morphology_codes.csv", "", {"patients": 300, "features": 4, "questions": []}),
    ("cases/gbsg_grade_twice.csv", "", {"features": 8}),
    ("data/tables/cervical.csv", "", {"outcome": "Biopsy", "patients": 835, "questions": []}),
]


@pytest.mark.parametrize(("file", "options", "expected"), PUBLIC)
def test_public_files(shared, command, file, options, expected):
    printed = command("inspect", shared / file, *options.split())
    printed["questions"] = [question["option"] for question in printed["questions"]]
    assert {key: printed[key] for key in expected} == expected


@pytest.mark.parametrize(
    "spelled",
    [lambda day: day.strftime("%Y%m%d").astype(int), lambda day: (day - pd.Timestamp("1899-12-30")).days],
    ids=["digits", "spreadsheet"],
)
def test_dates_that_are_numbers_are_offered_as_follow_up(trial, spelled):
    frame, came = trial
    start, days = pd.date_range("2010-01-01", periods=ROWS, freq="5D"), frame.pop("time").to_numpy()
    frame = frame.assign(dx_date=spelled(start), last_date=spelled(start + pd.to_timedelta(days, "D")), dead=came * 1)
    assert answer(frame, cancerdash.read(frame), "outcome").outcome.y["time"].tolist() == days.tolist()


def test_deaths_of_any_cause_in_another_column_are_offered_as_competing(trial):
    frame, came = trial
    of_cancer = came & (np.arange(ROWS) % 3 > 0)
    frame = frame.assign(dss=of_cancer * 1, vital_status=np.where(came, "Dead", "Alive"))
    outcome = answer(frame, cancerdash.read(frame, event="dss"), "competing").outcome
    assert outcome.y["competing"].tolist() == (came & ~of_cancer).tolist()


NAMES = ["id", "number", "age", "time", "status", "death", "os_months", "survival", "class", "diagnosis", "dx_date"]
NAMES += ["last_date", "death_date", "stop", "start", "cens", "days_to_death", "site", "recurrence", "pstat", "ptime"]


def jumbled(rng):
    """Telling names over values that need not fit them."""
    rows = rng.choice([2, 25, 60])
    days = pd.Timestamp("2001-01-01") + pd.to_timedelta(rng.integers(4000, size=rows), "D")
    kinds = [
        *(rng.integers(codes, size=rows) for codes in (1, 2, 2, 3)),
        *(rng.exponential(scale, rows).round(1) for scale in (20, 500)),
        np.arange(rows) // 2,
        rng.choice(["Alive", "Dead", "Dead: other", "lost"][: rng.integers(1, 5)], rows),
        days.strftime("%Y-%m-%d"),
        (days + pd.Timedelta(days=900)).strftime("01/%m/%Y"),
    ]
    columns = {str(name): kinds[rng.integers(len(kinds))] for name in rng.choice(NAMES, 6, replace=False)}
    return pd.DataFrame(columns).where(rng.random((rows, 6)) > rng.choice([0, 0, 0, 0.1, 0.6, 1], 6))


def test_whatever_the_table_an_answer_settles_its_question_or_is_refused_with_a_reason():
    clicks = 0
    for seed in range(80):
        frame = jumbled(np.random.default_rng(seed))
        with suppress(InputError):
            for question in cancerdash.read(frame).questions:
                for chosen in question.answers:
                    assert question not in cancerdash.read(frame, **chosen.options).questions
                    clicks += 1
    assert clicks > 50


@pytest.mark.parametrize(("name", "no", "yes"), [("alive", 1, 0), ("vital", "A", "D"), ("died", "no", "yes")])
def test_a_column_of_flags_or_letters_shows_that_the_event_is_reversed(trial, name, no, yes):
    frame, came = trial
    frame = frame.assign(os_event=1 - came, **{name: np.where(came, yes, no)})
    assert events(cancerdash.read(frame, time="time", event="os_event")) == came.tolist()


def test_an_age_at_entry_beside_a_later_age_is_offered_as_follow_up(trial):
    frame, came = trial
    frame = pd.DataFrame({"ageentry": frame.age, "age": frame.age + frame.time / 365, "death": came.astype(int)})
    options = asked(cancerdash.read(frame))["outcome"].answers[0].options
    assert (options["start"], list(options["end"])) == ("ageentry", ["age"])


def test_a_class_of_severity_is_not_taken_over_a_final_event(trial):
    frame, came = trial
    frame = frame.drop(columns="time").assign(**{"class": np.resize(["I", "II", "III"], ROWS), "died": came * 1})
    assert {"target": "died"} in [each.options for each in asked(cancerdash.read(frame))["outcome"].answers]
