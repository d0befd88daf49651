"""What a study would have claimed if it had split its rows at random, with no thought for patients or look-alikes."""

from dataclasses import replace

import numpy as np

from cancerdash.errors import InputError
from cancerdash.study.analyses import analysis
from cancerdash.study.engine import run_folds
from cancerdash.study.executors.base import Processes
from cancerdash.study.folds.plan import Plan
from cancerdash.study.study import Study, failures, held_out


@analysis("random-split")
def random_split_scores(study: Study) -> dict[str, float]:
    """The scores of the study's best model. They flatter, and are only for showing by how much."""
    plan = Plan.of(study.cohort, study.recipe, study.stages, [study.best])
    strangers = replace(plan.cohort, groups=np.arange(len(study.cohort)))
    plan = replace(plan, cohort=strangers)
    splits = study.recipe.changed(validate_by=None, validate_from=None).splits(strangers)
    folds = run_folds(plan, splits, {}, Processes())
    if failed := failures(folds):
        raise InputError(failed[study.best])
    return study.resampling.values(held_out(splits, folds, study.best))
