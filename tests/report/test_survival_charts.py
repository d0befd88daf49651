from dataclasses import replace

import numpy as np
import pytest

import cancerdash
from cancerdash.data.columns import Columns
from cancerdash.metrics.survival import follow_up
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts.survival import EVENT, held_out, observed, patient, timing
from tests.cohorts_table_time_to_event import cohort, outcome_of


def lines(chart):
    return {trace.name: np.array(trace.y) for trace in chart.figure.data}


def test_the_histogram_keeps_censored_patients_apart():
    outcome = cancerdash.read("wpbc").outcome
    survival = np.tile(0.9 ** outcome.timescale.on_axis(np.array(outcome.times)), (198, 1))
    drawn = lines(timing.histogram(outcome, 12, survival))
    assert (drawn["Observed"].sum(), drawn["Censored"].sum()) == (47, 151)
    assert drawn["Predicted"][:2] == pytest.approx([19.8, 17.82])
    # R's Kaplan-Meier estimate at 60 months is 0.73820505.
    assert (drawn["Observed"][:5] + drawn["Likely unseen"][:5]).sum() == pytest.approx(198 * (1 - 0.73820505))


def test_with_a_competing_event_the_curve_is_cumulative_incidence():
    y = follow_up(np.arange(1.0, 5), np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    everyone = [observed.Group("All", EVENT, np.arange(4))]
    assert lines(observed.curves(outcome_of(y, competing="death"), everyone))["All"][[0, -1]].tolist() == [0, 0.5]


def test_any_column_splits_every_row_once():
    made = cohort()
    for name, labels in (("x5", ["a", "b", "c", "Missing"]), ("x0", None)):
        groups = observed.by_column(made, name)
        assert sorted(np.concatenate([group.rows for group in groups])) == list(range(90))
        assert [group.name for group in groups] == labels or (not labels and len(groups) == 4)


def test_a_column_that_is_mostly_one_value_still_splits():
    made = replace(cohort(), values=np.r_[np.arange(10.0), np.full(80, 10)][:, None], columns=Columns(("score",)))
    assert [group.name for group in observed.by_column(made, "score")] == ["0 to 9", "10"]


def test_only_horizons_in_reach_get_a_hundred_figures():
    outcome = cancerdash.read("gbsg2").outcome
    chances = patient.landmarks(outcome, {"survival": 0.9 ** outcome.timescale.on_axis(np.array(outcome.times))})
    assert chances == pytest.approx({"2 years": 0.19, "5 years": 1 - 0.9**5})
    assert "10 years" in patient.out_of_reach(outcome)
    figures = patient.hundred_figures(chances["2 years"])
    assert (figures.count("<g "), figures.count(EVENT)) == (100, 19)


@pytest.mark.parametrize("stretch", [0.001, 1, 37, 5000])
def test_with_no_known_unit_nothing_is_said_in_years(stretch):
    made = cohort(rows=300)
    y = follow_up(made.outcome.y["time"] * stretch, made.outcome.y["event"])
    outcome = TimeToEvent.of("status", y, None, "t", endpoint="death", coding=("0", "1"))
    study = cancerdash.run(replace(made, outcome=outcome), cancerdash.Recipe(models="cox", folds=2), workers=1)
    predictions, width = study.once_each("cox").predictions, outcome.times[4]
    charts = [
        observed.curves(outcome, observed.by_column(made, "x5")),
        timing.histogram(outcome, width, predictions["survival"]),
        timing.chance_by_bin(outcome, width),
        held_out.over_time(study, "brier"),
        patient.curve(outcome, predictions[0]),
    ]
    said = [outcome.sentence(), observed.headline(outcome), *outcome.estimand.labels]
    said += [*outcome.estimand.details(predictions), *patient.landmarks(outcome, predictions[0])]
    assert (
        "year"
        not in " ".join([*said, *(chart.figure.to_json() + chart.title + chart.note for chart in charts)]).lower()
    )
    assert f"death within {outcome.times[outcome.estimand.position]:,g} units of “t”" in said
    assert 3 < len(outcome.checkpoints) <= 10
