import pytest
from streamlit.testing.v1 import AppTest

from cancerdash.papers.presets import ABOUT, PRESETS
from tests import cohorts


def form():
    import streamlit as st

    from cancerdash.ui.train import forms, presets

    presets.presets(st.session_state.cohort)
    st.session_state.recipe = forms.recipe_form(st.session_state.cohort)


def opened(cohort):
    app = AppTest.from_function(form, default_timeout=120)
    app.session_state.cohort = cohort
    return app.run()


@pytest.mark.parametrize("name", PRESETS)
def test_one_click_fills_the_form_with_a_papers_pipeline(name):
    cohort = cohorts.make("images" if name == "lung-cnn-gwo" else "table", "classes", 0)
    app = opened(cohort)
    next(button for button in app.button if button.label == ABOUT[name][0]).click().run()
    assert app.session_state.recipe == PRESETS[name].for_cohort(cohort)


def test_a_step_on_pictures_goes_before_they_become_a_table():
    app = opened(cohorts.make("images", "classes", 0))
    app.multiselect[0].set_value(["pixels", "standardize", "grey"]).run()
    assert app.session_state.recipe.prepare == ("grey", "pixels", "standardize")
