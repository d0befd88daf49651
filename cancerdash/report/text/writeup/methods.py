"""The methods of a study, as a paper gives them. Each sentence is derived from what the study really did."""

import numpy as np

from cancerdash import __version__
from cancerdash.methods.catalogue import Step
from cancerdash.methods.target_encoding import target_encoded
from cancerdash.report.text import sentences
from cancerdash.report.text.effects import methods_sentence
from cancerdash.report.text.outcomes import wording_of
from cancerdash.report.text.writeup.cohort import about_flow
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study
from cancerdash.words import count, listing, quoted


def paragraphs(study: Study, test: PermutationTest | None = None) -> list[str]:
    calls = wording_of(study.cohort.outcome).calls()
    software = f"The analysis used cancerdash {__version__} and scikit-learn (Pedregosa et al. 2011)."
    return [
        sentences.joined(data(study), missing_values(study)),
        sentences.joined(predictors(study), models(study), final_model(study)),
        sentences.joined(splits(study), sites(study)),
        sentences.joined(measures(study, test), calls, further_runs(study)),
        sentences.joined(methods_sentence(study.effects), software),
    ]


def data(study: Study) -> str:
    cohort = study.cohort
    held = f"The cohort, from “{cohort.name}”, held {sentences.about_cohort(cohort)}"
    return sentences.joined(about_flow(cohort), held, wording_of(cohort.outcome).follow_up())


def missing_values(study: Study) -> str:
    cohort = study.cohort
    if not cohort.columns:
        return ""
    gaps = np.isnan(cohort.values)
    if not gaps.any():
        return "No value of any feature was missing."
    found = (
        f"Values were missing in {count(int(gaps.any(axis=0).sum()), 'feature')} and "
        f"{count(int(gaps.any(axis=1).sum()), 'row')}, {count(int(gaps.sum()), 'value')} in all."
    )
    encoded, native = _by_encoding(study)
    filled = "each was replaced by its column's mean in the training rows (single imputation)"
    if gaps[:, cohort.columns.categorical].any():
        filled += ", which for a category is the share of each of its values"
    if not encoded:
        return f"{found} None was imputed, since every method took gaps as they were."
    if not native:
        return f"{found} {filled.capitalize()}."
    return f"{found} For {listing(encoded, 100)}, {filled}; {listing(native, 100)} took gaps as they were."


def _by_encoding(study: Study) -> tuple[list[str], list[str]]:
    """The models that got filled gaps and indicator columns, and those that got gaps and categories as they were."""
    got_them_raw: dict[str, bool] = {}
    for contender in study.recipe.contenders.values():
        untouched = all(step.method.native for step in contender.steps)
        for step in contender.step.members or [contender.step]:
            got_them_raw[sentences.joined(step.method.label, contender.variant)] = untouched and step.method.native
    native = [label for label, raw in got_them_raw.items() if raw]
    return [label for label in got_them_raw if label not in native], native


def predictors(study: Study) -> str:
    recipe, columns = study.recipe, study.cohort.columns
    steps = [_cited(step) for step in (*recipe.steps("prepare"), *recipe.steps("select"))]
    said = [
        f"Before any model, these steps ran in order: {'; '.join(steps)}."
        if steps
        else "No step came before the models."
    ]
    if recipe.vary:
        said.append(f"The whole recipe was run for each value of {recipe.vary}, on the same splits.")
    if recipe.force:
        said.append(f"Every model kept {quoted(recipe.force, 40)}, free of any selection or regression penalty.")
    if recipe.select and (clinical := [name for name in columns.names if name in columns.clinical - columns.forced]):
        said.append(f"Selection passed over the {count(len(clinical), 'other clinical column')}, which stayed in.")
    encoded, native = _by_encoding(study)
    many_levels = target_encoded(columns) if recipe.encoding == "target" else []
    if not (columns.levels and encoded):
        return " ".join(said)
    if many_levels:
        said.append(
            f"The many categories of {quoted(many_levels)} became one number a column, by target encoding that was "
            "cross-fitted within the training rows (Micci-Barreca 2001)."
        )
    if len(columns.levels) > len(many_levels):
        which, for_whom = (
            "Other categories" if many_levels else "Categories",
            f" for {listing(encoded, 100)}" if native else "",
        )
        said.append(f"{which} became indicator columns{for_whom}.")
    return " ".join(said)


def models(study: Study) -> str:
    steps = study.recipe.steps("model")
    said = [f"The {'models were' if len(steps) > 1 else 'model was'}: {listing(map(_cited, steps), 100)}."]
    if tuned := [each.step.label for each in study.recipe.contenders.values() if each.tuner]:
        tuners = listing(map(_cited, study.recipe.steps("tune")))
        said.append(f"The settings of {listing(dict.fromkeys(tuned), 100)} were also tuned, by {tuners}.")
    if study.failed:
        said.append(f"{listing(study.labels[name] for name in study.failed)} could not be fitted, and got no score.")
    if len(study.summary.models) > 1:
        outcome = study.cohort.outcome
        said.append(
            f"The model with the highest held-out {outcome.metrics[outcome.ranking_metric].label} was picked, and the "
            "reported scores were corrected for that choice (Tsamardinos, Greasidou and Borboudakis 2018)."
        )
    return " ".join(said)


def final_model(study: Study) -> str:
    if study.caveats:
        return ""
    return (
        f"The final model, {study.labels[study.best]}, was fitted to all {study.cohort.input.noun}s and recalibrated "
        "on its held-out predictions. The scores are from before that recalibration."
    )


def splits(study: Study) -> str:
    said, noun = [f"Performance was estimated by {study.design} (seed {study.recipe.seed})."], study.cohort.input.noun
    if study.caveats:
        return sentences.joined(*said, *study.caveats)
    if study.validation.stratified:
        said.append("The splits were stratified by outcome.")
    said += [finding.message for finding in study.cohort.findings if finding.kind == "split-column"]
    first = study.splits[0]
    if study.recipe.validate_from and (unused := len(study.cohort) - len(first.train) - len(first.test)):
        said.append(f"Neither side had the {count(unused, noun)} with no date, or of a patient who was tested.")
    learned = f"Every step that learns from data was fitted to training {noun}s only."
    return sentences.joined(*said, sentences.grouping(study), learned)


def sites(study: Study) -> str:
    """How differences between centres were handled. Empty unless the study was validated by site."""
    if not study.appraisal.by_site:
        return ""
    said = (
        f"Each site, by “{study.recipe.validate_by}”, was scored by models that never saw it "
        "(internal-external cross-validation; Steyerberg and Harrell 2016)."
    )
    if not study.appraisal.heterogeneity:
        return said
    return (
        f"{said} The sites' scores were pooled on the logit scale by random effects (DerSimonian and Laird 1986), with "
        "a Hartung-Knapp interval and I², and the overall intervals were widened for the spread between sites."
    )


def further_runs(study: Study) -> str:
    said = []
    if study.appraisal.added_value:
        said.append(
            "The forced columns alone were fitted on the same splits, by a plain regression and by the best model's "
            "method, and the better of these was compared with the best model by a paired bootstrap."
        )
    if study.recipe.subgroup:
        said.append(f"Held-out predictions were also scored within subgroups of “{study.recipe.subgroup}”.")
    if dominant := study.appraisal.dominant:
        said.append(f"The best model was validated again without “{dominant.column}”, on which it relied most.")
    return " ".join(said)


def measures(study: Study, test: PermutationTest | None = None) -> str:
    outcome = study.cohort.outcome
    said = [
        f"The main measures were {listing(sentences.in_sentence(outcome.metrics[name]) for name in outcome.headline)}.",
        f"Their 95% intervals come from a Bayesian bootstrap over {sentences.resampled_units(study.cohort)} "
        "(Rubin 1981), widened to allow for the luck of the training data.",
        wording_of(outcome).scoring(study.once_each(study.best).rows),
    ]
    if test:
        said.append(
            f"The whole procedure was rerun on {count(len(test.shuffled), 'permutation')} of the outcome "
            "(Ojala and Garriga 2010)."
        )
    return sentences.joined(*said)


def _cited(step: Step) -> str:
    values = {setting.name: step.value(setting.name) for setting in step.method.settings}
    settings = ", ".join(f"{name} = {value}" for name, value in values.items() if value is not None)
    about = "; ".join(filter(None, [settings.lower(), step.method.source]))
    return f"{step.method.label} ({about})" if about else step.method.label
