"""Reading a time and an event."""

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash import InputError

ROWS = 60
HAPPENED = np.arange(ROWS) % 3 == 0


def read(event=("status", 0, 1), time=("time", 100), **roles):
    (event_name, no, yes), (time_name, longest) = event, time
    columns = {
        "size": np.random.default_rng(0).normal(size=ROWS),
        time_name: np.linspace(longest / ROWS, longest, ROWS),
        event_name: [yes if happened else no for happened in HAPPENED],
    }
    return cancerdash.read(pd.DataFrame(columns), time=time_name, event=event_name, **roles).outcome


@pytest.mark.parametrize(
    ("event", "endpoint"),
    [
        (("status", 0, 1), "“status” = 1"),
        (("status", 1, 2), "“status” = 2"),
        (("outcome", "N", "R"), "recurrence"),
        (("status", "Alive", "Dead"), "death"),
        (("OS_STATUS", "0:LIVING", "1:DECEASED"), "death"),
        (("DFS_STATUS", "0:DiseaseFree", "1:Recurred/Progressed"), "recurrence or progression"),
        (("relapse", "no", "yes"), "recurrence"),
        (("rfs_event", False, True), "recurrence or death"),
        (("censored", 1, 0), "“censored” = 0"),
        (("censored", "censored", "dead"), "death"),
        (("alive", "yes", "no"), "death"),
    ],
)
def test_every_coding_gives_the_same_events(event, endpoint):
    outcome = read(event)
    assert (outcome.y["event"].tolist(), outcome.endpoint) == (HAPPENED.tolist(), endpoint)


def test_the_reading_is_shown_and_can_be_flipped():
    assert "20 events (“status” is “Dead”)" in read(("status", "Alive", "Dead")).sentence()
    flipped = read(("status", "Alive", "Dead"), positive="alive")
    assert (flipped.events, flipped.endpoint) == (40, "“status” = Alive")


@pytest.mark.parametrize(
    ("time", "given", "years"),
    [
        (("time", 3652.5), None, 10),
        (("OS_MONTHS", 24), None, 2),
        (("survival (days)", 365.25), None, 1),
        (("weeks", 104.357), None, 2),
        (("time", 24), "months", 2),
    ],
)
def test_the_unit_is_inferred_unless_given(time, given, years):
    outcome = read(time=time, unit=given)
    assert outcome.y["time"].max() / outcome.timescale.axis_unit == pytest.approx(years, 1e-4)


def test_rows_with_no_time_or_a_negative_one_are_left_out_and_counted():
    frame = pd.DataFrame({"size": np.arange(ROWS) % 7, "time": np.arange(ROWS) - 2.0, "event": HAPPENED * 1.0})
    frame.loc[5, "time"] = frame.loc[9, "event"] = np.nan
    cohort = cancerdash.read(frame, time="time", event="event")
    assert len(cohort) == ROWS - 4
    assert [finding.rows for finding in cohort.findings if finding.kind == "missing-outcome"] == [(1, 2, 6, 10)]


def test_a_third_value_must_be_explained_and_can_compete():
    frame = pd.DataFrame({"size": np.arange(ROWS) % 7, "time": np.arange(ROWS), "status": np.arange(ROWS) % 3})
    with pytest.raises(InputError, match="Which is the event"):
        cancerdash.read(frame, time="time", event="status").check()
    outcome = cancerdash.read(frame, time="time", event="status", positive="1", competing="status").outcome
    assert outcome.y[["event", "competing"]][:3].tolist() == [(False, False), (True, False), (False, True)]
    assert outcome.competing == "“status” = 2"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"event": ("status", 0, 0)}, "Too few events"),
        ({"time": ("time", 2000), "unit": "years"}, "longer than a life"),
        ({"time": ("time", -5)}, "No row has both"),
    ],
)
def test_follow_up_that_cannot_be_used_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        read(**given).check(np.arange(ROWS))


def test_a_horizon_needs_twenty_patients_at_risk():
    outcome = read(time=("years", 6))  # ten patients leave each year
    assert {year: outcome.times[at] for year, at in outcome.horizons().items()} == {1: 1, 2: 2, 3: 3, 4: 4}
    assert outcome.take(np.arange(5)).times == outcome.times


def test_another_cohort_is_scored_in_the_models_unit():
    in_days, in_months = read(time=("days", 3652.5)), read(time=("months", 120))
    np.testing.assert_allclose(in_days.with_rows_of(in_months).y["time"], in_days.y["time"])


@pytest.mark.parametrize(
    ("sample", "events", "unit", "endpoint", "few"),
    [("wpbc", 47, "months", "recurrence", True), ("gbsg2", 299, "days", "recurrence or death", False)],
)
def test_the_samples_need_no_roles(command, sample, events, unit, endpoint, few):
    printed = command("inspect", sample)
    assert (printed["events"], printed["unit"], printed["endpoint"]) == (events, unit, endpoint)
    assert ("few-events" in [finding["kind"] for finding in printed["findings"]]) == few


def test_the_gene_sample_has_khans_classes(command):
    printed = command("inspect", "khan")
    assert (printed["features"], printed["classes"]["Ewing sarcoma"], printed["rows"]) == (2308, 29, 83)


@pytest.mark.parametrize(
    ("file", "roles", "events", "endpoint", "leaks"),
    [
        ("gbsg.csv", {}, 299, "recurrence or death", {"pid"}),
        ("brcancer.dta", {}, 299, "recurrence or death", {"_t", "_d"}),
        ("wpbc.data", {}, 47, "recurrence", {"time"}),
        ("rotterdam.csv", {"time": "rtime", "event": "recur"}, 1518, "recurrence", {"dtime", "death"}),
        ("rotterdam.csv", {"time": "rtime", "competing": "death"}, 1518, "recurrence", {"dtime", "death"}),
        ("rotterdam.csv", {"time": "dtime", "event": "death"}, 1272, "death", {"rtime", "recur"}),
    ],
)
def test_public_files(shared, file, roles, events, endpoint, leaks):
    cohort = cancerdash.read(shared / "data/tables" / file, **roles)
    assert (cohort.outcome.events, cohort.outcome.endpoint) == (events, endpoint)
    assert not leaks & set(cohort.columns.names)
