from dataclasses import replace

import numpy as np
import pytest

from cancerdash import InputError
from cancerdash.papers.cascade import STRANGER, Cascade


@pytest.fixture(scope="module")
def cascade():
    return Cascade.of_samples()


def test_shared_patients_are_found_by_their_measurements(cascade):
    assert (cascade.twins != STRANGER).sum() == 157


def test_every_patient_with_one_id_in_both_files_is_in_one_fold(cascade, shared):
    ids = [np.loadtxt(shared / f"data/tables/{name}.data", delimiter=",", usecols=0) for name in ("wdbc", "wpbc")]
    in_wdbc, in_wpbc = np.nonzero(ids[0][:, None] == ids[1])
    assert len(set(ids[0][in_wdbc])) == 139
    assert (cascade.twins[in_wpbc] != in_wdbc).any()  # some were measured anew
    assert np.array_equal(cascade.folds[0][in_wdbc], cascade.folds[1][in_wpbc])


def test_her_own_outcomes_do_not_change_her_answer(cascade):
    row = int(np.flatnonzero(cascade.twins != STRANGER)[0])
    twin, y, classes = cascade.twins[row], cascade.outcome.y.copy(), cascade.biopsies.outcome.y.copy()
    y["time"][row], classes[twin] = y["time"][row] + 40, 0
    other = Cascade(
        replace(cascade.biopsies, outcome=replace(cascade.biopsies.outcome, y=classes)),
        replace(cascade.followed, outcome=replace(cascade.outcome, y=y)),
    )
    hers = cascade.biopsies.values[twin]
    assert other.answer(hers) == cascade.answer(hers)
    assert other.answer(hers * 1.01).outlook != cascade.answer(hers * 1.01).outlook


def test_the_form_refuses_what_cannot_be_and_cautions_at_what_is_unusual(cascade):
    def with_first(value):
        return np.r_[value, cascade.biopsies.values[0, 1:]]

    name = cascade.biopsies.columns.names[0]
    for value in (999, -1, np.nan):
        with pytest.raises(InputError, match=name):
            cascade.answer(with_first(value))
    assert cascade.answer(with_first(30)).cautions == [
        f"Outside the training range: “{name}” is 30 (training had 6.981 to 28.11)."
    ]
    assert not any(map(cascade.refusal, cascade.followed.values))


def test_each_stage_has_its_own_score(cascade):
    diagnosis, recurrence, year = cascade.stages
    assert diagnosis.score.value > 0.98 > 0.8 > recurrence.score.value
    assert (diagnosis.beats_guessing, year.beats_guessing) == (True, False)


def test_the_papers_version_answers_every_malignant_case(cascade):
    for model in cascade.as_in_the_paper:
        assert len(model.recurs) == len(model.year) == 212
        assert model.accuracy.low < 151 / 198
