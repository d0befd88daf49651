"""When follow-up begins, its unit, and which way round its event is."""

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash import InputError

ROWS = 300


@pytest.fixture
def trial():
    rng = np.random.default_rng(0)
    comes, ends = rng.exponential(2500, ROWS), rng.uniform(1100, 2900, ROWS)
    columns = {"size": rng.gamma(5, 5, ROWS).round(1), "time": np.minimum(comes, ends).round() + 2}
    return pd.DataFrame(columns).assign(status=(comes <= ends) * 1)


def question(frame, about, **options):
    return next(each for each in cancerdash.read(frame, **options).questions if each.about == about)


def finding(cohort, kind):
    return next((each for each in cohort.findings if each.kind == kind), None)


@pytest.mark.parametrize("name", ["entry", "days_at_enrolment", "w"])
@pytest.mark.parametrize("named", [{}, {"time": "time", "event": "status"}])
def test_late_entry_stops_a_study_until_it_is_answered(trial, name, named):
    entry = np.floor(trial["time"] * np.random.default_rng(1).uniform(-0.5, 0.9, ROWS)).clip(0)
    frame = trial.assign(**{name: entry})
    with pytest.raises(InputError, match="follow-up began"):
        cancerdash.read(frame, **named).check()
    answers = question(frame, "entry", **named).answers
    from_entry, from_the_start, from_zero = (cancerdash.read(frame, **named | each.options) for each in answers)
    assert not (from_entry.questions or from_the_start.questions or from_zero.questions)
    assert from_entry.outcome.y["time"].tolist() == (trial["time"] - entry).tolist()
    assert (from_entry.columns.names, from_entry.kept_against_advice) == (("size", name), ())
    assert from_the_start.outcome.y["time"].tolist() == trial["time"][entry == 0].tolist()
    assert (from_zero.outcome.y["time"].tolist(), from_zero.columns.names) == (trial["time"].tolist(), ("size",))


def test_an_age_at_exit_is_not_counted_from_birth(trial):
    age = np.random.default_rng(1).integers(50, 80, ROWS)
    frame = trial.drop(columns="time").assign(age=age, age_at_exit=age + trial["time"] // 365)
    options = question(frame, "entry", time="age_at_exit", event="status").answers[0].options
    cohort = cancerdash.read(frame, **options)
    assert (cohort.outcome.y["time"].tolist(), cohort.columns.names) == (list(trial["time"] // 365), ("size", "age"))


@pytest.mark.parametrize(
    "make",
    [
        lambda time: {"years": time // 365},
        lambda time: {"rfs": time * np.resize([0.98, 0.98, 0.3], ROWS)},
        lambda time: {"u": time * np.resize([1, 1, 0.3], ROWS)},
        lambda time: {"age_at_entry": np.resize(np.arange(40, 80), ROWS)},
    ],
)
def test_another_time_or_an_age_is_not_taken_for_late_entry(trial, make):
    assert not cancerdash.read(trial.assign(**make(trial["time"])), time="time", event="status").questions


@pytest.mark.parametrize(("older", "asked"), [(-8, [{"time": "age", "event": "death"}, {"target": "death"}]), (8, [])])
def test_an_age_that_is_lower_among_the_dead_is_offered_as_their_time(trial, older, asked):
    age = np.random.default_rng(1).integers(55, 80, ROWS) + older * trial["status"]
    cohort = cancerdash.read(trial[["size"]].assign(age=age, death=trial["status"]))
    assert [answer.options for each in cohort.questions for answer in each.answers] == asked


@pytest.mark.parametrize(("factor", "other", "days"), [(1, "weeks", 7), (10, "hours", 10 / 24)])
def test_a_long_time_with_no_unit_is_days_with_a_finding_and_its_undo(trial, factor, other, days):
    frame = trial.assign(time=trial["time"] * factor)
    cohort = cancerdash.read(frame)
    undo = finding(cohort, "time-unit").undo.options
    assert (cohort.outcome.unit, cohort.questions, undo) == ("days", (), {"unit": other})
    undone = cancerdash.read(frame, **undo)
    assert undone.outcome.y["time"] == pytest.approx(trial["time"] * days)
    assert not finding(undone, "time-unit")


def test_a_name_that_says_hours_is_believed(trial):
    cohort = cancerdash.read(trial.rename(columns={"time": "survival_hours"}))
    assert cohort.outcome.y["time"] == pytest.approx(trial["time"] / 24)
    assert (cohort.outcome.unit, finding(cohort, "time-unit")) == ("days", None)


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (lambda dead: {"estado": np.where(dead, "fallecido", "vivo")}, "“estado” says “fallecido”"),
        (lambda dead: {"Todesursache": np.where(dead, ["Herz", "Krebs"] * 150, None)}, "“Todesursache” is filled in"),
    ],
)
def test_a_status_that_another_language_restates_is_asked_about_unless_the_times_bear_it_out(trial, other, said):
    dead = trial["status"] == 1
    assert not cancerdash.read(trial.assign(**other(dead))).questions
    frame = trial.assign(time=trial["time"].to_numpy()[::-1], status=1 - trial["status"], **other(dead))
    (right,) = (each for each in question(frame, "event").answers if said in each.evidence)
    assert right.options == {"positive": "0"}


def test_a_status_whose_rows_are_only_somewhat_longer_is_asked_about(trial):
    rng = np.random.default_rng(1)
    dead = rng.random(ROWS) < 0.7
    frame = trial.assign(time=(rng.exponential(300, ROWS) + 130 * ~dead).round(), status=~dead * 1)
    assert question(frame, "event").blocking


def test_an_event_beside_two_dates_that_are_bare_numbers_is_not_read_as_classes(trial):
    start = np.random.default_rng(1).integers(7000, 9000, ROWS)
    frame = trial.assign(doe=start, dox=start + trial.pop("time"))
    assert question(frame, "outcome").answers[0].options == {"start": "doe", "end": ["dox"], "event": "status"}


def test_follow_up_is_not_offered_from_a_date_of_birth_under_another_name(trial):
    start, days = pd.date_range("2010-01-01", periods=ROWS, freq="5D"), trial.pop("time").to_numpy()
    frame = trial.assign(u=start - pd.Timedelta(days=20000), v=start, w=start + pd.to_timedelta(days, "D"))
    assert question(frame, "outcome").answers[0].options == {"start": "v", "end": ["w"], "event": "status"}


def test_times_is_a_time_and_three_codes_beside_it_are_offered_as_its_event(trial):
    frame = trial.rename(columns={"time": "times"})
    assert cancerdash.read(frame).outcome.time_name == "times"
    frame = frame.assign(cause=frame.pop("status") * np.resize([1, 2], ROWS))
    assert question(frame, "outcome").answers[0].options == {"time": "times", "event": "cause"}


@pytest.mark.parametrize(
    "column", [{"pt": [1, 2, 3, 4]}, {"PT": ["T1", "T2", "T3"]}, {"donor": ["sibling", "unrelated", "cord"]}]
)
def test_a_stage_or_a_kind_of_donor_is_not_the_patient(trial, column):
    cohort = cancerdash.read(trial.assign(**{name: np.resize(values, ROWS) for name, values in column.items()}))
    assert (cohort.describe()["patients"], cohort.columns.names) == (ROWS, ("size", *column))


def test_the_time_of_a_visit_is_not_taken_for_follow_up(trial):
    visits = pd.concat([trial.assign(visit=day, randid=np.arange(ROWS) ** 2 + 2448) for day in (0, 100, 400)])
    visits = visits.sort_values("randid").rename(columns={"time": "timedth", "visit": "time"})
    visits["time"] *= np.random.default_rng(1).uniform(0.9, 1.1, len(visits))
    visits = visits[visits["time"] < visits["timedth"]]
    options = question(visits, "outcome").answers[0].options
    assert options == {"time": "timedth", "event": "status"}
    assert cancerdash.read(visits, **options).describe()["patients"] == ROWS
    assert question(visits, "entry", **options).answers[1].options == {"where": ["time<=0"]}


def test_a_file_that_is_sorted_by_a_measurement_keeps_it(trial):
    cohort = cancerdash.read(trial.assign(u=trial["size"].round(), size=trial["size"][::-1].values).sort_values("u"))
    assert (cohort.columns.names, cohort.questions) == (("size", "u"), ())


def test_a_duration_is_follow_up_only_if_it_is_shorter_with_the_event(trial):
    frame = trial.rename(columns={"time": "duration"})
    assert not cancerdash.read(frame).questions
    frame = frame.assign(duration=frame["duration"][::-1].values, long=lambda x: (x["duration"] > 1500) * 1)
    options = question(frame, "outcome").answers[-1].options
    assert (options, cancerdash.read(frame, **options).columns.names) == ({"target": "status"}, ("size", "long"))


@pytest.mark.parametrize(("a_year", "unit"), [(1, "years"), (12, "months")])
def test_an_age_that_is_named_time_is_asked_about_and_may_last_a_lifetime(trial, a_year, unit):
    age = np.random.default_rng(1).uniform(60, 85, ROWS) * a_year
    frame = trial.assign(time=age, time2=age + trial["time"] / 365 * a_year)[["size", "status", "time", "time2"]]
    offered = [each.options for each in question(frame, "outcome").answers]
    assert offered[0] == {"start": "time", "end": ["time2"], "event": "status"}
    assert {"unit": unit} in [each.options for each in question(frame, "unit", time="time2", event="status").answers]
