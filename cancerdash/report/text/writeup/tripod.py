"""The 52 entries of TRIPOD+AI (Collins et al., BMJ 2024) in our own words, with what a study knows of each."""

from typing import NamedTuple

from cancerdash.arrays import Array
from cancerdash.model.model import Model
from cancerdash.report.text import sentences
from cancerdash.report.text.answer import REFUSALS
from cancerdash.report.text.outcomes import wording_of
from cancerdash.report.text.sentences import joined
from cancerdash.report.text.subgroups import about_sites
from cancerdash.report.text.writeup import methods
from cancerdash.report.text.writeup.cohort import about_flow, by_side, left_out_on_request
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study
from cancerdash.words import count, quoted


class Item(NamedTuple):
    number: str
    topic: str
    known: str = ""  # what the study can say
    asked: str = ""  # what only the author can


def items(study: Study, test: PermutationTest | None = None, linear: Model | None = None) -> list[Item]:
    """`linear` is the model whose equation the report gives."""
    return [
        *_introduction(study),
        *_data(study),
        *_analysis(study, test),
        *_OPEN_SCIENCE,
        *_results(study, linear),
        *_discussion(study),
    ]


def _introduction(study: Study) -> list[Item]:
    aim = f"To develop a model of {study.cohort.outcome.subject}, and to evaluate it by {study.design}."
    return [
        Item("1", "Title", asked="Say that a prediction model was developed, for whom, and for which outcome."),
        Item("2", "Abstract", sentences.answer(study), "Add the setting, the aim and what the result means."),
        Item("3a", "Background", asked="The clinical need, and the models that exist."),
        Item("3b", "Intended use", asked="For whom the model is, who would use it, and where in their care."),
        Item("3c", "Inequalities", asked="Known differences in health between groups of people."),
        Item("4", "Aims", aim),
    ]


def _data(study: Study) -> list[Item]:
    cohort = study.cohort
    outcome, noun = cohort.outcome, cohort.input.noun
    eligible = f"Rows had to meet {quoted(cohort.roles.where, 40)}." if cohort.roles.where else ""
    checks = "Ids, copies and other ways for the outcome to leak were looked for; see “What the checks found”."
    size = f"All {count(len(cohort), noun)} that were eligible and had an outcome."
    gaps = methods.missing_values(study)
    return [
        Item("5a", "Data", f"“{cohort.name}”.", "Where it came from, why it suits the aim, and whom it represents."),
        Item("5b", "Dates", asked="When enrolment began and ended, and when follow-up ended."),
        Item("6a", "Setting", asked="The kind of care, and the number and places of the centres."),
        Item("6b", "Eligibility", eligible, "Who could be in the data at all."),
        Item("6c", "Treatments", asked="The treatments given, and how the model allows for them."),
        Item("7", "Preparing the data", checks, "Any earlier cleaning, and whether it was alike for all groups."),
        Item("8a", "Outcome", outcome.sentence(), "Why this outcome, and how and when it was judged in each group."),
        Item("8b", "Outcome assessors", asked="Who judged the outcome, if that took judgement."),
        Item("8c", "Blinding", asked="Whether they could see the predictors."),
        Item("9a", "Choice of predictors", joined(_candidates(study), *left_out_on_request(cohort)), "Why these."),
        Item("9b", "Their definitions", asked="How and when each was measured, and whether blind to the outcome."),
        Item("9c", "Predictor assessors", asked="Who judged them, if that took judgement."),
        Item("10", "Sample size", size, "Why that is enough, with any calculation."),
        Item("11", "Missing data", joined(about_flow(cohort), gaps), "Why anything is missing or was left out."),
    ]


def _candidates(study: Study) -> str:
    cohort = study.cohort
    if cohort.columns:
        return f"{count(len(cohort.columns), 'candidate')}: {quoted(cohort.columns.names, 10)}."
    return f"All {cohort.values[0].size:,} values of each {cohort.input.noun}."


def _analysis(study: Study, test: PermutationTest | None) -> list[Item]:
    wording = wording_of(study.cohort.outcome)
    building = joined(methods.models(study), f"Validation was by {study.design}.")
    measures = joined(
        methods.measures(study, test), methods.further_runs(study), "The figures show discrimination and calibration."
    )
    computed = "Each held-out prediction came from the steps and the model fitted to its split's training side."
    return [
        Item("12a", "Use of the data", methods.splits(study)),
        Item("12b", "Handling of predictors", methods.predictors(study)),
        Item("12c", "Building the model", building, "Why these kinds of model."),
        _centres(study),
        Item("12e", "Measures", measures, "Why these."),
        Item("12f", "Updating", joined("No earlier model was updated.", methods.final_model(study))),
        Item("12g", "Computing predictions", computed),
        Item("13", "Uneven classes", "No rows were resampled or reweighted to even out the outcome."),
        _fairness(study),
        Item("15", "What the model gives", joined(wording.output(), wording.calls()), "Any threshold for use in care."),
        _sides(study),
        Item("17", "Ethics", asked="The approving body, and consent or its waiver."),
    ]


def _centres(study: Study) -> Item:
    topic = "Differences between centres"
    if said := methods.sites(study):
        return Item("12d", topic, f"{said} The model's parameters were not allowed to differ between centres.")
    return Item("12d", topic, "They were not measured.", "Whether the data has several centres.")


def _fairness(study: Study) -> Item:
    looked = (
        f"Scores are given by “{study.recipe.subgroup}”." if study.recipe.subgroup else "No subgroups were compared."
    )
    asked = "Which groups could be served worse, and why this is enough."
    return Item("14", "Fairness", f"{looked} The model was not adjusted for fairness.", asked)


def _sides(study: Study) -> Item:
    topic, recipe = "Training against evaluation data", study.recipe
    if not (recipe.validate_by or recipe.validate_from):
        return Item("16", topic, "Both were drawn from one cohort, with the same rules and definitions.")
    known = f"They come from {study.design}, and were read with the same rules."
    return Item("16", topic, known, "How setting, eligibility and measurement differ between them.")


_OPEN_SCIENCE = [
    Item("18a", "Funding", asked="Its source, and the funder's role."),
    Item("18b", "Interests", asked="Each author's conflicts of interest."),
    Item("18c", "Protocol", asked="Where it is, or that there was none."),
    Item("18d", "Registration", asked="The register and number, or that there was none."),
    Item("18e", "Sharing the data", asked="Whether and how others can get it."),
    Item("18f", "Sharing the code", "The command, the Python and the recipe are below."),
    Item("19", "Patient and public involvement", asked="How they took part, or that they did not."),
]


def _results(study: Study, linear: Model | None) -> list[Item]:
    model = "This protocol yields no model."
    if not study.caveats:
        model = f"{study.labels[study.best]}. The model file holds all that is needed to predict."
    if linear:
        model += f" The equation of {linear.label} is given above, with a calculator."
    sides = "The sides of each split were drawn from one cohort, so they differ only by chance."
    if not study.validation.stratified:
        sides = "See the tables under Cohort." if by_side(study) else ""
    subgroups = f"Results in subgroups{f' other than by “{study.recipe.subgroup}”' if study.recipe.subgroup else ''}."
    performance = joined(sentences.answer(study), sentences.how_measured(study))
    return [
        Item("20a", "Flow of participants", methods.data(study), "The flow before the data was assembled."),
        Item("20b", "Characteristics", "See the tables under Cohort.", "Key dates, and differences between groups."),
        Item("20c", "Against the development data", sides, "" if sides else "How the sides of the splits differ."),
        Item("21", "Numbers in each analysis", _numbers(study)),
        Item("22", "The model", model, "Where others can get it, and on what terms."),
        Item("23a", "Performance", performance, subgroups),
        Item("23b", "Performance across centres", about_sites(study) or "It was not examined."),
        Item("24", "Results of updating", "No earlier model was updated."),
    ]


def _numbers(study: Study) -> str:
    """The rows on each side of a split, with their outcomes."""
    noun, groups = study.cohort.input.noun, wording_of(study.cohort.outcome).groups()

    def side(parts: list[Array]) -> str:
        outcomes = "; ".join(f"{label}: {_span([own[rows].sum() for rows in parts])}" for label, own in groups.items())
        return f"{_span([len(rows) for rows in parts])} {noun}s" + (f" ({outcomes})" if outcomes else "")

    subject = "The split" if len(study.splits) == 1 else f"Each of {len(study.splits)} splits"
    trained, tested = side([split.train for split in study.splits]), side([split.test for split in study.splits])
    return f"{subject} trained on {trained}, and tested on {tested}. The final model used all {len(study.cohort):,}."


def _span(sizes: list[int]) -> str:
    return " to ".join(dict.fromkeys(f"{size:,}" for size in (min(sizes), max(sizes))))


def _discussion(study: Study) -> list[Item]:
    doubts = [*sentences.reservations(study), *sentences.cautions(study)]
    limits = joined("The validation used only this data, and no outside cohort.", *doubts)
    return [
        Item("25", "Interpretation", asked="What the results mean beside earlier work, also for fairness."),
        Item("26", "Limitations", limits, "How representative the data is, and other sources of bias."),
        Item("27a", "Poor or missing input", REFUSALS, "What users should do then."),
        Item("27b", "Users", asked="What they must do, and what training they need."),
        Item("27c", "Next steps", asked="The studies that should follow."),
    ]
