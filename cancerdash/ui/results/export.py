"""What leaves with the user: the report, the model, the tables, and the means to repeat the study."""

from dataclasses import replace

import streamlit as st

from cancerdash.report.text import equation
from cancerdash.report.text.writeup import methods, repeat
from cancerdash.study.analyses.permutation import permutation_test
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.results.cohort import split_by
from cancerdash.ui.widgets import blocks, download, models
from cancerdash.ui.widgets.effects import with_references
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace import analyses
from cancerdash.workspace.folder import StudyFolder


def export(study: Study, stored: StudyFolder) -> None:
    from cancerdash.report.documents.calculator import NO_CALCULATOR, calculator_page
    from cancerdash.report.documents.study import study_report

    study, test = with_references(study, stored), analyses.read(stored, permutation_test)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Report**")
        st.caption("One file that works offline and prints: cohort, methods, scores, figures and TRIPOD+AI.")
        download.button(
            "Download the report",
            "report.html",
            lambda: study_report(study, stored.model(), test, stored.title, split_by(stored)),
            type="primary",
        )
    with right:
        st.markdown("**Model and calculator**")
        model = replace(models.of_study(stored, chosen_model(study, stored)).model, title=stored.title)
        models.offer(model)
        if model.equation:
            download.button("Download the calculator", "calculator.html", lambda: calculator_page(model))
        else:
            st.caption(NO_CALCULATOR)
    if model.equation:
        with st.expander("The equation"):
            blocks.show(equation.blocks(model))
    st.markdown("**Methods**")
    blocks.show(methods.paragraphs(study, test))
    st.markdown("**Repeat this study**")
    st.code(repeat.command(study, test), "bash", wrap_lines=True)
    st.code(repeat.python(study, test), "python", wrap_lines=True)
    download.button("Download the recipe", "recipe.toml", study.recipe.to_toml())


VIEWS = [View(90, "Export", export)]
