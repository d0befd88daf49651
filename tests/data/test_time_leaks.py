"""Columns that give away the follow-up time, or are recorded during it."""

import numpy as np
import pandas as pd
import pytest

import cancerdash

ROWS = 240


def leaks(cohort):
    return [finding.columns for finding in cohort.findings if finding.kind == "outcome-leak"]


@pytest.fixture
def followed():
    rng = np.random.default_rng(1)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 6)).round(3), columns=list("abcdef"))
    return noise.assign(months=rng.uniform(1, 120, ROWS).round(1), status=[0, 1] * (ROWS // 2))


@pytest.mark.parametrize(
    "make",
    [
        lambda years, entry: {"ydx": entry, "closed": entry + years},
        lambda years, entry: {"ydx": entry.round(), "closed": (entry + years).round()},
        lambda years, entry: {"aged": entry - 1930, "closed": entry - 1930 + years},
        lambda years, entry: {"dx": pd.to_datetime((entry - 1970) * 365.25, unit="D").date, "closed": entry + years},
        lambda years, entry: {"ydx": entry, "closed": years * 12 * (entry % 1)},  # a time within follow-up
    ],
)
def test_a_column_that_gives_away_the_time_is_left_out_by_its_values(followed, make):
    entry = np.random.default_rng(2).uniform(1985, 1995, ROWS)
    cohort = cancerdash.read(followed.assign(**make(followed["months"].to_numpy() / 12, entry)))
    assert leaks(cohort) == [("closed",)]


def test_another_column_is_blamed_only_where_it_helps_to_give_the_time(followed):
    def reason(**columns):
        findings = cancerdash.read(followed.assign(**columns)).findings
        return next(finding.message for finding in findings if finding.kind == "outcome-leak")

    rng = np.random.default_rng(2)
    entry = rng.uniform(1985, 1995, ROWS)
    assert "less “ydx”" in reason(ydx=entry, closed=entry + followed["months"] / 12)
    assert "nearly the follow-up time" in reason(ydx=entry, closed=followed["months"] + rng.normal(0, 6, ROWS))


def test_the_year_of_entry_stays_though_it_gives_the_time_of_the_censored(followed):
    cohort = cancerdash.read(
        followed.assign(year=2000 - followed["months"] / 12 + np.random.default_rng(2).normal(0, 0.5, ROWS))
    )
    assert not leaks(cohort)


def test_the_follow_up_columns_of_public_sources_are_left_out(followed):
    rng = np.random.default_rng(2)
    later = [
        "NEW_TUMOR_EVENT_AFTER_INITIAL_TREATMENT",
        "PERSON_NEOPLASM_CANCER_STATUS",
        "tumor_status",
        "COD to site recode",
    ]
    later += ["treatment_outcome_first_course", "Total number of in situ/malignant tumors for patient"]
    earlier = ["PRIOR_DX", "HISTORY_NEOADJUVANT_TRTYN", "margin_status", "Marital status at diagnosis"]
    frame = followed.assign(**{name: rng.choice(["u", "v"], ROWS) for name in later + earlier})
    assert cancerdash.read(frame, time="months", event="status").columns.names == (*"abcdef", *earlier)


def test_the_time_as_a_logarithm_or_in_bands_is_left_out(followed):
    months = followed["months"]
    bands = pd.cut(months, [0, 24, 60, 120], labels=["p", "q", "r"])
    assert leaks(cancerdash.read(followed.assign(u=np.log(months) + 1e4, v=(months > 60) * 1, w=bands))) == [(*"uvw",)]


@pytest.mark.parametrize(
    "make",
    [
        lambda stay, came, arm: {"stay": stay, "share": stay / np.where(arm, 90, 180)},
        lambda stay, came, arm: {"stay": stay, "q": came * 1},
        lambda stay, came, arm: {"stay": stay.where(came), "q": came * 1},
        lambda stay, came, arm: {"stay": stay.where(came), "match": np.where(came & (stay.index % 9 > 0), arm, np.nan)},
        lambda stay, came, arm: {"stay": stay, "stay.s": arm * 1},
    ],
)
def test_what_comes_of_a_time_within_follow_up_is_left_out_with_it(followed, make):
    rng = np.random.default_rng(2)
    when = rng.uniform(1, 120, ROWS).round(1)
    later = make(followed["months"].clip(upper=when), when < followed["months"], rng.random(ROWS) < 0.5)
    assert leaks(cancerdash.read(followed.assign(**later))) == [tuple(later)]


def test_the_time_of_another_event_is_left_out_though_it_falls_on_both_sides(followed):
    other = np.where(np.arange(ROWS) % 5, np.random.default_rng(2).uniform(1, 120, ROWS).round(1), followed["months"])
    assert leaks(cancerdash.read(followed.assign(u=other))) == [("u",)]


def test_a_column_that_is_filled_in_only_after_an_event_is_left_out(followed):
    size = np.random.default_rng(2).gamma(3, 3, ROWS)
    seen = np.arange(ROWS) % 3 == 0
    frame = followed.assign(u=np.where(seen & (followed["status"] == 1), size, np.nan), v=np.where(seen, size, np.nan))
    assert leaks(cancerdash.read(frame)) == [("u",)]


def test_strong_predictors_stay_beside_a_time_within_follow_up():
    rng = np.random.default_rng(3)
    score, spread = rng.integers(1, 11, ROWS), rng.random(ROWS) < 0.3
    comes = np.ceil(rng.weibull(4, ROWS) * score * np.where(spread, 0.3, 1))
    frame = pd.DataFrame({"score": score, "spread": spread * 1, "years": comes.clip(max=8), "status": (comes <= 8) * 1})
    cohort = cancerdash.read(frame.assign(relapse_years=np.ceil(frame["years"] * rng.random(ROWS))), time="years")
    assert cohort.columns.names == ("score", "spread")


@pytest.mark.parametrize(
    ("as_dates", "delays", "left_out"),
    [
        (True, (12, 60), [("radiation", "boost")]),
        (True, (0.1, 2), []),
        (False, (12, 60), [("radiation", "boost", "rt")]),
    ],
)
def test_a_treatment_whose_date_is_well_within_follow_up_is_left_out(followed, as_dates, delays, left_out):
    rng = np.random.default_rng(2)
    entry, delay = rng.uniform(1990, 2000, ROWS), rng.uniform(*delays, ROWS)
    given = (delay < followed["months"]) & (rng.random(ROWS) < 0.35)
    years = pd.DataFrame({"dx": entry, "rt": np.where(given, entry + delay / 12, np.nan)})
    frame = followed.assign(radiation=given * 1, boost=(given & (np.arange(ROWS) % 2 == 0)) * 1)
    if as_dates:
        cohort = cancerdash.read(frame.join(years.apply(lambda x: pd.to_datetime((x - 1970) * 365.25, unit="D"))))
    else:
        frame = frame.join(years).assign(seen=entry + followed["months"] / 12).drop(columns="months")
        cohort = cancerdash.read(frame, start="dx", end="seen", event="status")
    assert leaks(cohort) == left_out


def test_a_stage_that_rules_out_a_disease_free_time_is_no_leak(followed):
    spread = np.arange(ROWS) % 5 > 0
    free = (followed["months"] * np.resize([1, 0.5, 0.2], ROWS)).where(~spread)
    frame = followed.assign(spread=spread * 1, margin=followed["a"].where(~spread) ** 2, dfs_months=free)
    assert leaks(cancerdash.read(frame, time="months", event="status")) == [("dfs_months",)]


@pytest.mark.parametrize(("given_at", "hazard", "cautioned"), [(30, 1, [("q",)]), (0, 0.2, [])])
def test_a_flag_that_only_those_who_live_long_enough_have_gets_a_caution(given_at, hazard, cautioned):
    rng = np.random.default_rng(2)
    offered = rng.random(600) < 0.5
    comes = rng.exponential(np.where(offered, 60 / hazard, 60))
    columns = {"months": comes.clip(max=120), "status": (comes < 120) * 1, "q": (offered & (comes > given_at)) * 1}
    cohort = cancerdash.read(pd.DataFrame(columns))
    assert [each.columns for each in cohort.findings if each.kind == "immortal-time"] == cautioned
    assert cohort.columns.names == ("q",)


@pytest.mark.parametrize(("measured_at", "hazard", "left_out"), [(12, 1, [("nadir",)]), (0, 0.2, [])])
def test_a_value_that_only_those_who_live_long_enough_have_is_left_out(measured_at, hazard, left_out):
    rng = np.random.default_rng(3)
    offered = rng.random(600) < 0.7
    comes = rng.exponential(np.where(offered, 60 / hazard, 60))
    nadir = np.where(offered & (comes > measured_at), rng.normal(size=600), np.nan)
    columns = {"months": comes.clip(max=120), "status": (comes < 120) * 1, "age": rng.normal(60, 9, 600)}
    assert leaks(cancerdash.read(pd.DataFrame(columns).assign(nadir=nadir))) == left_out


@pytest.mark.parametrize(("time", "flag"), [("time2", "status2"), ("daysreadm", "readmstatus")])
def test_another_endpoint_is_left_out_with_its_twin(followed, time, flag):
    rng = np.random.default_rng(2)
    came = rng.random(ROWS) < 0.4
    other = {time: rng.uniform(1, 120, ROWS), flag: came * 1, "u": np.where(came, "yes", "no")}
    assert leaks(cancerdash.read(followed.assign(**other), time="months", event="status")) == [(time, flag, "u")]


def test_a_disease_that_was_there_from_the_start_stays_though_its_time_is_zero(followed):
    before, later = np.arange(ROWS) % 9 == 0, np.arange(ROWS) % 9 == 1
    when = followed["months"] * np.select([before, later], [0, 0.5], 1)
    assert leaks(cancerdash.read(followed.assign(u=when, before=before * 1))) == [("u",)]


def test_a_strong_score_stays_though_no_time_exceeds_it(followed):
    score = np.ceil(followed["months"] / 15 + np.random.default_rng(2).uniform(0, 3, ROWS)) * 15
    assert not leaks(cancerdash.read(followed.assign(karnofsky=score)))
