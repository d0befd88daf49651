"""What the methods did: the features they chose, and their own working."""

import streamlit as st

from cancerdash.methods.diagnostics import LONGEST_RANKING
from cancerdash.report.charts.scores import kept_features
from cancerdash.study.analyses.learning_curve import learning_curve
from cancerdash.study.study import Study
from cancerdash.ui import state
from cancerdash.ui.results import View
from cancerdash.ui.widgets import elements
from cancerdash.ui.widgets.analysis import on_request
from cancerdash.ui.widgets.diagnostics import draw
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder


def features(study: Study, stored: StudyFolder) -> None:
    name = chosen_model(study, stored)
    chosen = study.chosen(name)
    if study.recipe.select:
        _left_after_each_step(study)
    if not chosen:
        st.markdown("No step chose among the features, so every fold used them all.")
        return
    always = sum(share == 1 for share in chosen.values())
    st.markdown(
        f"A fold kept {sum(chosen.values()):,.0f} features on average. {len(chosen):,} were kept at least once, "
        f"and {always:,} in every fold."
    )
    elements.chart(*kept_features(study, name, LONGEST_RANKING))
    with st.expander("All of them"):
        share = st.column_config.NumberColumn(format="percent")
        rows = {"Feature": list(chosen), "Share of folds": list(chosen.values())}
        st.dataframe(rows, column_config={"Share of folds": share}, alt="Every feature that was kept")


def _left_after_each_step(study: Study) -> None:
    rows = [{"After": "Reading the data", "Features left": f"{study.cohort.values[0].size:,}"}]
    for position, step in enumerate(study.recipe.shared_steps):
        widths = [fold.steps[position].width for fold in study.folds]
        span = f" ({min(widths):,} to {max(widths):,})" if min(widths) < max(widths) else ""
        if any(widths):  # images have no columns
            rows.append({"After": step.label, "Features left": f"{sum(widths) / len(widths):,.0f}{span}"})
    elements.table(rows, "Features left after each step")


def diagnostics(study: Study, stored: StudyFolder) -> None:
    name = chosen_model(study, stored)
    _members(study, name)
    stages = [study.final.models[name], *study.final.steps]
    st.caption(
        "From the fit on all rows. It shows how the methods work, and is no measure of how well. "
        "Values are in the units that the preparation left."
        if any(stage.diagnostics for stage in stages)
        else "This model has no working that can be drawn. Others, such as a C5.0 tree, show theirs here."
    )
    labels = [
        f"{study.labels[name]}, for {study.cohort.outcome.subject}",
        *(step.label for step in study.recipe.shared_steps),
    ]
    for label, stage in zip(labels, stages, strict=True):
        if stage.diagnostics:
            st.subheader(elements.plain(label), anchor=False)
            draw(stage.diagnostics, stage.key)
    st.subheader("Would more patients help?", anchor=False)
    if curve := on_request("Draw the learning curve", stored, learning_curve, name):
        draw([curve], name)


def _members(study: Study, name: str) -> None:
    """A model that is made of others, beside them on held-out patients."""
    members = [str(step) for step in study.recipe.contenders[name].step.members]
    plain = {str(each.step): own for own, each in study.recipe.contenders.items() if not each.tuner}
    if missing := [member for member in members if member not in plain]:
        if st.button("Score its members beside it", icon=":material/play_arrow:"):
            state.train(study.cohort, study.recipe.changed(models=[*missing, *(study.recipe.models or ())]))
    elif members:
        metrics = [(key, study.cohort.outcome.metrics[key]) for key in study.cohort.outcome.headline]
        rows = [
            {"Held out": study.labels[own]}
            | {m.label: m.show_score(study.summary.models[own][key]) for key, m in metrics}
            for own in (name, *(plain[member] for member in members))
            if own in study.summary.models
        ]
        elements.table(rows, "The members beside the vote")


VIEWS = [
    View(
        50,
        "Features",
        features,
        lambda study: study.recipe.select or any(map(study.chosen, study.ranked)),
    ),
    View(60, "Working", diagnostics),
]
