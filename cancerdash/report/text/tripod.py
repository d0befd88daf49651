"""The 27 items of TRIPOD+AI (Collins et al., BMJ 2024) in our own words, with what a study knows of each."""

from typing import NamedTuple

from cancerdash.report.text import sentences, writeup
from cancerdash.study.study import Study
from cancerdash.words import count, quoted


class Item(NamedTuple):
    topic: str
    known: str  # what the study can say
    asked: str  # what only the author can


def items(study: Study) -> list[Item]:
    """In the guideline's order, so that the first is item 1."""
    cohort, outcome = study.cohort, study.cohort.outcome
    metrics = ", ".join(outcome.metrics[name].label for name in outcome.headline)
    predictors = "The pixels of images."
    if cohort.input.kind == "table":
        predictors = f"{count(len(cohort.columns), 'candidate')}: {quoted(cohort.columns.names, 10)}."
    gaps = " ".join(each.message for each in cohort.findings if each.kind in ("missing-values", "missing-outcome"))
    estimand = outcome.estimand
    thresholds = ", ".join(f"“{label}” {t:.2f}" for label, t in zip(estimand.labels, estimand.thresholds, strict=True))
    limits = " ".join(["The validation is internal, on one data set.", *sentences.cautions(study)])
    model = "" if study.caveats else f"{study.labels[study.best]}. The model file holds all that is needed to predict."
    return [
        Item("Title", "", "Say that a prediction model was developed, for whom, and for which outcome."),
        Item("Abstract", sentences.answer(study), "Add the setting, the aim and what the result means."),
        Item("Background", "", "The clinical need, existing models, who would use this one, and known inequalities."),
        Item("Aims", "To develop a model and validate it internally.", ""),
        Item("Data", f"“{cohort.name}”.", "Where it came from, why it suits the aim, and the dates that it covers."),
        Item("Participants", "", "The centres, who was eligible, and the treatments that they had."),
        Item("Preparing the data", writeup.preparation(study), "Any cleaning before the file was read."),
        Item(
            "Outcome", outcome.sentence(), "How, when and by whom it was judged, and whether they saw the predictors."
        ),
        Item("Predictors", predictors, "Why these, and how and when each was measured."),
        Item("Sample size", "All usable rows of the file.", "Why that is enough."),
        Item(
            "Missing data",
            f"{gaps} {writeup.GAPS}" if gaps else "No gaps were found.",
            "Why they are missing." * bool(gaps),
        ),
        Item("Analysis", f"{writeup.models(study)} {writeup.validation(study)} Main measures: {metrics}.", ""),
        Item("Uneven classes", "No step of the recipe resamples or reweights the classes.", ""),
        Item("Fairness", "", "Which groups could be served worse, and what was done. Validation scores subgroups."),
        Item(
            "What the model gives",
            f"Probabilities. The answer called is furthest above its threshold: {thresholds}.",
            "",
        ),
        Item("Training against evaluation data", "Both come from the same file.", ""),
        Item("Ethics", "", "The approving body, and consent or its waiver."),
        Item(
            "Open science",
            "The recipe and code are below.",
            "Funding, interests, protocol, registration and data access.",
        ),
        Item("Patient and public involvement", "", "How they took part, or that they did not."),
        Item("Who was included", "See the cohort table and the findings.", "The flow of patients before this file."),
        Item("Numbers in the analysis", sentences.about_cohort(cohort), ""),
        Item("The model", model, "Where others can get it, and on what terms."),
        Item("Performance", f"{sentences.answer(study)} {sentences.how_measured(study)}", "Results in key subgroups."),
        Item("Updating", "No earlier model was updated.", ""),
        Item("Interpretation", "", "What the results mean beside earlier work, also for fairness."),
        Item("Limitations", limits, "How representative the data is, and other sources of bias."),
        Item(
            "Use in care",
            "Rows that lack most of what matters are refused.",
            "Who would use it, with what training, and the next studies.",
        ),
    ]
