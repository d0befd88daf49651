"""What a column is: numbers, categories, or numbers with a code for a gap."""

import numpy as np
import pandas as pd
import pytest

from cancerdash.data.checks.codes import with_codes
from cancerdash.data.formats.read import read_frame, read_table
from cancerdash.data.roles import Layout
from cancerdash.data.source import Source
from cancerdash.errors import InputError

RNG = np.random.default_rng(0)
AGES = RNG.integers(35, 81, 200).tolist()


def table(name, cells, **layout):
    text = pd.DataFrame({name: cells, "class": np.resize(["a", "b"], len(cells))}).to_csv(index=False)
    return with_codes(read_table([Source("t.csv", text.encode())], Layout(**layout)))


@pytest.mark.parametrize(
    ("name", "values", "codes"),
    [
        ("age", AGES, [999] * 15),
        ("bmi", [age / 2 for age in AGES], [0] * 9),
        ("nodes", [age - 35 for age in AGES], [95, 96, 98, 99] * 3),
        ("size", AGES, [990, 995, 999] * 3),
        ("er", [1, 2] * 20, [8, 9, 9]),
        ("age", AGES, [999]),
        ("age", AGES, [998, 999, 999]),
        ("age", AGES, [99] * 12),
        ("age", AGES, [-1] * 3),
        ("age", [*AGES, 91, 95, 98, 99], [999]),
        ("size", RNG.gamma(4, 6, 200).round(1).tolist(), [-999] * 4),
        ("change", RNG.normal(0, 2, 200).round(1).tolist(), [-99] * 4),
        ("nodes", RNG.poisson(2, 200).tolist(), [99] * 9),
        ("smoker", [0, 1] * 100, [9] * 5),
        ("grade", [1, 2, 3] * 60, [-9, 9, 9]),
    ],
)
def test_a_code_far_from_the_rest_is_a_gap_that_can_be_undone(name, values, codes):
    read = table(name, values + codes)
    np.testing.assert_array_equal(read[name], values + [np.nan] * len(codes))
    (finding,) = read.findings
    assert (finding.kind, finding.columns) == ("missing-code", (name,))
    assert table(name, values + codes, **finding.undo.options)[name].tolist() == values + codes


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", [*range(65, 97)] * 5 + [99] * 3),
        ("age", [*AGES, 99]),
        ("dose", [*AGES, *[0] * 9]),
        ("percent", [0, 10, 20, 50, 95] * 20),
        ("er_percent", [0, 10, 50, 80, 90, 95, 99] * 20),
        ("copies", [-1, 0, 1, 2] * 20),
        ("pregnancies", [0, 1, 2, 3, 4] * 20 + [9]),
        ("days", [*range(0, 990, 7), 999]),
        ("dose", [100, 200, 400, 800] * 20),
        ("year", [*range(1990, 2010)] * 8),
        ("hospital", np.repeat(range(6), [90, 40, 20, 9, 4, 1]).tolist()),
        ("histology_grade", [1, 2, 3] * 20),
        ("platelets", RNG.integers(150, 450, 300).tolist()),
    ],
)
def test_ordinary_numbers_are_left_as_they_are(name, values):
    read = table(name, values)
    assert (read[name].tolist(), read.findings, list(read.columns.levels)) == (values, (), ["class"])


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("x", [8012, 8041, 8140, 8560]),
        ("x", [104, 231, 377, 652]),
        ("race", [1, 2, 3]),
        ("cluster", [*range(1, 11), "4ER+"]),
        ("cluster", [*range(1, 11), "4ER"]),
        ("x", [*range(1, 11), "other"]),
    ],
)
def test_codes_are_categories(name, codes):
    assert table(name, codes * 10).texts(name) == [str(code) for code in codes] * 10
    assert name in table(name, codes * 10).columns.levels
    assert name not in table(name, codes * 10, numeric=[name]).columns.levels


def test_the_user_can_say_what_a_column_is():
    cells = ["1", "2", "3", "4", "5", "6.5", "7", "pending"]
    assert table("Stage", cells, categorical=["stage"]).texts("Stage") == cells
    np.testing.assert_array_equal(table("x", ["1", "low", "high"], numeric=["x"])["x"], [1, np.nan, np.nan])
    np.testing.assert_array_equal(table("x", [0, 5, 8, 7], missing=["x=0", "x=7,8"])["x"], [np.nan, 5, np.nan, np.nan])
    assert table("x", ["I", "II", "Refused"], missing=["x=refused"]).texts("x") == ["I", "II", ""]
    assert table("x", ["1", "2", "refused"], missing=["x=refused"]).columns.levels.keys() == {"class"}
    assert read_frame(pd.DataFrame({"x": [3, 1]}), Layout(categorical=["x"])).columns.levels == {"x": ("1", "3")}


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"categorical": ["agee"]}, "Did you mean “age”"),
        ({"missing": ["999"]}, "COLUMN=VALUE"),
        ({"numeric": ["age"], "categorical": ["age"]}, "cannot be both"),
    ],
)
def test_a_wrong_declaration_is_refused(layout, cause):
    with pytest.raises(InputError, match=cause):
        table("age", AGES, **layout)


def test_one_cell_in_another_unit_is_a_gap_whose_text_is_kept():
    read = table("size", ["60", "6 cm", "25", "31"])
    np.testing.assert_array_equal(read["size"], [60, np.nan, 25, 31])
    assert read.unread == {"size": {1: "6 cm"}}
    assert read.take(np.array([3, 0, 1])).unread == {"size": {2: "6 cm"}}
    assert table("size", ["60 mm", "25 mm"]).units == {"size": "mm"}


def test_one_word_in_the_first_row_loses_no_patient():
    assert len(table("age", ["about 27", *AGES])) == 1 + len(AGES)
