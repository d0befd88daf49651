"""Finding the one column that a model's skill may rest on, cheaply enough to look in every study."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.methods.chain import Complete
from cancerdash.progress import listening
from cancerdash.study import engine
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study

GUESSING = 0.5  # the ranking metric of a guess. Skill is what lies above it.
LEAST_SKILL = 0.15  # below it there is little to be misled by
# A column dominates if, without it, the model loses this share of its skill, or this much of its score.
SKILL_LOST, SHARP_FALL = 0.4, 0.1
ENOUGH_ALONE = 0.8  # a second column with this share of the skill on its own shows that none dominates
LEAST_RELIANCE = 0.2  # the share of its skill that a model must lose when the column is shuffled
STANDING_OUT = 1.2  # among very many columns, how many times the next one's skill the best must have
SHORTLIST, MOST_ROWS, MOST_SHUFFLED = 3, 300, 200


def suspected_column(study: Study) -> str:
    """The column that is worth a further run without it, or "" where the skill is plainly spread over several."""
    cohort = study.cohort
    skill = study.summary.models[study.best][cohort.outcome.ranking_metric].value - GUESSING
    if len(cohort.columns) < 2 or not skill >= LEAST_SKILL:
        return ""
    rows, predictions = study.once_each(study.best)
    drawn = np.random.default_rng(0).permutation(len(rows))
    probability = cohort.outcome.estimand.probability(predictions[drawn[:MOST_ROWS]])
    with threadpool_limits(1), listening(None):
        sample = cohort.take(rows[drawn[:MOST_ROWS]])
        shortlist = np.argsort(-_association(sample, probability))[:SHORTLIST]
        alone = np.array([_skill_alone(cohort, column, rows[drawn[: 10 * MOST_ROWS]]) for column in shortlist])
        second, first = np.sort(alone)[-2:]
        if len(cohort.columns) > MOST_SHUFFLED:  # some column is good by chance, so only the lead over it tells
            return cohort.columns.names[shortlist[alone.argmax()]] if first > STANDING_OUT * second else ""
        if second > ENOUGH_ALONE * skill:
            return ""
        reliance = _lost_when_shuffled(study, sample)
    return cohort.columns.names[reliance.argmax()] if reliance.max() >= LEAST_RELIANCE * skill else ""


def _association(sample: Cohort, probability: Array) -> Array:
    """Each column's strongest correlation, through any of its categories, with any answer's predicted probability."""
    complete = Complete.fit(sample.values, sample.columns.categorical)
    values, answers = (each - each.mean(axis=0) for each in (complete.transform(sample.values), probability))
    lengths = np.outer(np.linalg.norm(values, axis=0), np.linalg.norm(answers, axis=0))
    strongest = np.zeros(len(sample.columns))
    np.maximum.at(strongest, complete.sources, (np.abs(values.T @ answers) / (lengths + 1e-30)).max(axis=1))
    return strongest


def _skill_alone(cohort: Cohort, column: int, rows: Array) -> float:
    """Of a regression on that column, on the rows that it is fitted to."""
    alone = replace(cohort, values=cohort.values[:, [column]], columns=cohort.columns.take([column]))
    chain = engine.fit_on(alone, Recipe(prepare="standardize", models=cohort.outcome.plain_model), rows)
    outcome = cohort.outcome.take(rows)
    return float(outcome.rank(outcome.predict(chain, alone.values[rows]), np.ones((len(rows), 1)))[0]) - GUESSING


def _lost_when_shuffled(study: Study, sample: Cohort) -> Array:
    """Each column's permutation importance for the best model."""
    width, once = len(sample.columns), np.ones((len(sample), 1))
    variants = np.tile(sample.values, (width + 1, 1, 1))
    for column in range(width):
        variants[column, :, column] = np.roll(sample.values[:, column], 1)  # the rows are in random order
    predictions = sample.outcome.predict(engine.refit(study, study.best), variants.reshape(-1, width))
    *shuffled, intact = (sample.outcome.rank(each, once)[0] for each in np.split(predictions, width + 1))
    return np.nan_to_num(intact - np.array(shuffled))
