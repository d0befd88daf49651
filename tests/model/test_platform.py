from functools import cache

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash import Model
from tests.patients import expression, study_of

SCALES = {
    "log ratios": lambda genes: (genes - genes.mean()) * np.log10(2),
    "intensities": lambda genes: 2**genes,
    "z-scores": lambda genes: (genes - genes.mean()) / genes.std(),
    "another batch": lambda genes: genes + np.random.default_rng(0).normal(0, 1.5, genes.shape[1]),
}


def on_scale(frame, scale):
    return pd.concat([SCALES[scale](frame.drop(columns="tissue")), frame.tissue], axis=1) if scale else frame


@cache
def trained(scale=None):
    return Model.of(study_of(on_scale(expression(), scale), select="anova:k=10"))


@pytest.mark.parametrize(
    ("before", "after"), [*((None, scale) for scale in SCALES), ("intensities", None), ("z-scores", "log ratios")]
)
def test_a_cohort_on_another_scale_is_brought_to_the_training_scale_and_a_lone_sample_is_refused(before, after):
    new = on_scale(expression(60, seed=1, share=0.75), after)
    predictions = trained(before).predict(new.drop(columns="tissue"))
    assert [each.label for each in predictions] == list(new.tissue)
    assert "assumes a similar mix of patients" in " ".join(predictions[0].cautions)
    assert all("on another scale" in each.refused for each in trained(before).predict(new[:3]))


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_cohort_on_the_same_scale_is_left_alone_whatever_its_mix(share):
    new = expression(60, seed=1, share=share)
    predictions = trained().predict(new)
    assert (predictions.refused, predictions.rows.warnings) == ({}, ())
    assert [each.label for each in predictions] == list(new.tissue)


def test_one_strange_sample_in_a_cohort_is_refused_alone():
    new = expression(30, seed=1)
    assert list(trained().predict(pd.concat([new, on_scale(new, "log ratios")[:1]])).refused) == [30]


def test_the_outcomes_play_no_part_in_rescaling():
    new = on_scale(expression(60, seed=1), "log ratios")
    true, shuffled = (
        cancerdash.validate(trained(), new.assign(tissue=each)) for each in (new.tissue, new.tissue[::-1].values)
    )
    assert np.array_equal(true.predictions, shuffled.predictions)
    assert true.scores["balanced_accuracy"].value == 1
    assert "on another scale" in true.warnings[0]


def test_genes_that_a_cohort_lacks_do_not_draw_it_towards_the_commoner_class():
    model = Model.of(study_of(expression(120, share=0.8), select="anova:k=120"))
    new = expression(60, seed=1, share=0.5)
    lacking = new.drop(columns=[name for place, name in enumerate(model.needs.names) if place % 5 < 3])
    predictions = model.predict(lacking)
    right = new.tissue == [each.label for each in predictions]
    assert right.groupby(new.tissue).mean().min() >= 0.9
    assert "lacks 72 of the model's 120 genes" in " ".join(predictions[0].cautions)
    assert "estimated" not in " ".join(model.predict(lacking[:3]).rows.warnings)


def counts(rows, seed, depth):
    frame = expression(rows, seed)
    genes = frame.drop(columns="tissue")
    reads = np.random.default_rng(seed).poisson(2**genes * depth / 10)
    return pd.concat([pd.DataFrame(reads, columns=genes.columns), frame.tissue], axis=1)


def test_a_model_of_counts_needs_the_whole_profile_and_not_the_same_depth():
    model = Model.of(study_of(counts(60, 0, 1), select="anova:k=10"))
    assert (model.recipe.prepare[0], len(model.needs), model.equation) == ("log-cpm", 10, None)
    deep = counts(12, 1, 50)
    predictions = model.predict(deep)
    assert [each.label for each in predictions] == list(deep.tissue)
    assert predictions.raw["probability"] == pytest.approx(
        model.predict_values(deep.values[:, :-1].astype(float))["probability"]
    )
    assert (predictions.rows.warnings, model.predict(deep[:1])[0].probabilities) == (
        (),
        pytest.approx(predictions[0].probabilities),
    )
    reasons = predictions[0].reasons
    assert reasons.base + sum(each.effect for each in reasons.each) == pytest.approx(predictions.probability[0, 1])
    assert "whole profile of 300 genes, and this one has 10" in model.predict(deep[list(model.needs.names)])[0].refused
    assert "some are negative" in model.predict(deep.assign(GENE200=-4))[0].refused


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [("vdx", "nki"), ("nki", "vdx")])
def test_er_status_carries_between_affymetrix_and_agilent(first, second, shared):
    def files(name):
        return [
            shared / "data" / "cohorts" / f"{name}_{part}"
            for part in ("expression.csv.gz", "patients.csv", "probes.csv")
        ]

    cohort = cancerdash.read(*files(first), target="er", shared_with=[str(files(second)[2])])
    model = Model.of(cancerdash.run(cohort, cancerdash.Recipe(folds=3), workers=1))
    validation = cancerdash.validate(model, *files(second))
    assert (len(validation.scored), validation.scores["balanced_accuracy"].value >= 0.8) == (150, True)
