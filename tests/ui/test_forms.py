import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import cancerdash
from cancerdash.papers.presets import ABOUT, PRESETS
from cancerdash.study.recipe import Recipe
from cancerdash.ui.reopen import from_itself
from cancerdash.ui.train.start import sample_of
from tests import cohorts


def form():
    import streamlit as st

    from cancerdash.study.recipe import Recipe
    from cancerdash.ui import state
    from cancerdash.ui.train import design, forms, methods, presets
    from cancerdash.ui.widgets import elements

    cohort = st.session_state.cohort
    if st.session_state.pop("is_new"):
        state.start_from(Recipe())
    st.session_state.is_new = False
    presets.presets(cohort)
    methods.say_what_is_left_out(cohort)
    forms.steps_form(cohort)
    design.validation(cohort)
    design.comparisons(cohort)
    design.offer_batches(cohort)
    with elements.telling_errors():
        st.session_state.recipe = methods.recipe(cohort).for_cohort(cohort)


def opened(cohort):
    app = AppTest.from_function(form, default_timeout=120)
    app.session_state.cohort, app.session_state.is_new = cohort, True
    return app.run()


def field(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.mark.parametrize("kinds", [("table", "classes"), ("table", "time-to-event"), ("images", "classes")])
def test_an_untouched_form_gives_the_default_recipe(kinds):
    cohort = cohorts.make(*kinds, 0)
    assert opened(cohort).session_state.recipe == Recipe().for_cohort(cohort)


@pytest.mark.parametrize("name", PRESETS)
def test_one_click_fills_the_form_with_a_papers_pipeline(name):
    cohort = cohorts.make("images" if name == "lung-cnn-gwo" else "table", "classes", 0)
    app = opened(cohort)
    field(app.button, ABOUT[name][0]).click().run()
    assert app.session_state.recipe == PRESETS[name].for_cohort(cohort)


def test_a_step_on_pictures_goes_before_they_become_a_table():
    app = opened(cohorts.make("images", "classes", 0))
    app.multiselect[0].set_value(["pixels", "standardize", "grey"]).run()
    assert app.session_state.recipe.prepare == ("grey", "pixels", "standardize")


def test_a_vote_with_no_members_is_refused():
    app = opened(cohorts.make("table", "classes", 0))
    field(app.multiselect, "Models").set_value(["vote"]).run()
    field(app.multiselect, "members").set_value([]).run()
    assert "has no members" in app.error[0].value


def registry():
    rng = np.random.default_rng(0)
    columns = {"age": rng.normal(60, 9, 120), "size": rng.normal(20, 5, 120), "year": rng.integers(2001, 2011, 120)}
    columns |= {"hospital": np.repeat(list("ABC"), 40), "diagnosis": ["benign", "malignant"] * 60}
    return cancerdash.read(pd.DataFrame(columns))


def test_sites_dates_forced_columns_and_subgroups_reach_the_recipe():
    app = opened(registry())
    field(app.number_input, "Repeats").set_value(3).run()
    field(app.selectbox, "Method").set_value("validate_by").run()
    assert "choose the column of sites" in app.error[0].value
    field(app.selectbox, "Site or batch").set_value("hospital").run()
    field(app.multiselect, "Keep in every model").set_value(["age"]).run()
    field(app.selectbox, "Scores by subgroup").set_value("size").run()
    chosen = {"force": "age", "subgroup": "size"}
    assert app.session_state.recipe == Recipe(validate_by="hospital", **chosen).for_cohort(registry())
    field(app.selectbox, "Method").set_value("validate_from").run()
    field(app.selectbox, "Date or year").set_value("year").run()
    field(app.text_input, "Test from").set_value("2008").run()
    assert app.session_state.recipe == Recipe(validate_from="year=2008", **chosen).for_cohort(registry())


def test_one_click_validates_by_a_batch_that_the_classes_span():
    app = opened(registry())
    field(app.button, "Validate by “hospital”").click().run()
    assert app.session_state.recipe.validate_by == "hospital"


def test_methods_that_other_data_cannot_use_are_named_and_return_with_the_first_data():
    first = cohorts.make("table", "classes", 0)
    app = opened(first)
    field(app.multiselect, "Models").set_value(["naive-bayes"]).run()
    app.session_state.cohort = cohorts.make("table", "time-to-event", 0)
    assert "Naive Bayes" in app.run().info[0].value
    app.session_state.cohort = first
    assert app.run().session_state.recipe.models == ("naive-bayes",)


@pytest.mark.parametrize("sample", ["wdbc", "gbsg2", "drawn-chests"])
def test_a_studys_own_copy_reads_as_the_same_cohort(sample):
    cohort = cancerdash.read(sample)
    again = from_itself(cohort)
    del again.result
    read = again.result[0]
    assert read.columns == cohort.columns
    np.testing.assert_array_equal(read.values, cohort.values)
    np.testing.assert_array_equal(read.outcome.y, cohort.outcome.y)
    assert len(set(zip(read.groups, cohort.groups, strict=True))) == len(set(read.groups)) == len(set(cohort.groups))


def test_a_sample_that_fits_has_whole_patients_and_says_what_it_is():
    cohort = cancerdash.read("drawn-chests")
    sample = sample_of(cohort, 50)
    assert 40 < len(sample) <= 50
    assert np.isin(cohort.groups, sample.groups).sum() == len(sample)
    assert f"a random {len(sample)} of the {len(cohort)} images" in sample.findings[-1].message
