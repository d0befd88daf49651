"""A learning curve: would more patients help?"""

import numpy as np

from cancerdash.data.splits import Split, hold_out
from cancerdash.methods.diagnostics import Curves
from cancerdash.study import engine
from cancerdash.study.analyses import analysis
from cancerdash.study.executors.base import Processes
from cancerdash.study.folds.plan import Plan
from cancerdash.study.study import Study, failures, held_out

SHARES = (0.1, 0.25, 0.5, 0.75, 1)


@analysis("learning-curve")
def learning_curve(study: Study, name: str) -> Curves:
    """Every step and the model, fitted again to parts of each fold's training patients and scored on the same rows."""
    store, outcome = study.stages, study.cohort.outcome
    plan = Plan.of(study.cohort, study.recipe, store, [name])
    whole = [split for split in study.splits if split.repeat == 0]
    parts = [[_thinned(study, split, share) for split in whole] for share in SHARES]
    fitted = iter(engine.run_folds(plan, [split for splits in parts for split in splits], store, Processes()))
    metric, rows, tested, trained = outcome.ranking_metric, [], [], []
    for splits in parts:
        folds = [next(fitted) for _ in splits]
        if not failures(folds):  # a part may be too small for the model
            rows.append(float(np.mean([len(split.train) for split in splits]).round()))
            tested.append(study.resampling.values(held_out(splits, folds, name))[metric])
            trained.append(float(np.mean([fold.models[name].training[metric] for fold in folds])))
    return Curves(
        title="Learning curve",
        note="If the held-out line is still rising, more patients would help. A wide gap is overfitting.",
        x_label="Training rows",
        y_label=outcome.metrics[metric].label,
        x=rows,
        lines={"Held out": tested, "Training": trained},
    )


def _thinned(study: Study, split: Split, share: float) -> Split:
    if share == 1:
        return split
    strata, groups = study.cohort.outcome.strata[split.train], study.cohort.groups[split.train]
    kept = hold_out(strata, groups, 1 - share, np.random.default_rng(study.recipe.seed)).train
    return Split(split.train[kept], split.test)
