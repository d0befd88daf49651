"""The penalised regressions against R's glmnet 5.0 and survival 3.8, on `tests.regressions.frame` as `d`."""

import numpy as np
import pytest

from cancerdash.methods.models.classifiers import Logistic
from cancerdash.methods.models.elastic_net import ElasticNet
from cancerdash.methods.models.survival.cox import Cox
from cancerdash.methods.select.cox_score import CoxScore
from cancerdash.metrics.likelihoods import class_probability
from cancerdash.metrics.splines import with_splines
from tests import regressions
from tests.cohorts_table_time_to_event import followed

X, MADE = regressions.numbers(), regressions.frame()
TARGETS = {"two": MADE.sick.to_numpy(), "three": MADE.status.to_numpy(), "time": regressions.followed()}
AGE = np.array([True, False, False, False])


# glmnet(X, y, family, alpha = 0.5, lambda = 0.05, cox.ties = "efron"). Forcing age is penalty.factor = c(0, 1, 1, 1),
# with lambda = 0.05 * 3 / 4, since glmnet scales the factors to add up to 4.
@pytest.mark.parametrize(
    ("target", "forced", "in_r"),
    [
        ("two", None, [[0, 0.02135092, 0.2161788, 0]]),
        ("two", AGE, [[0.008752118, 0.02164427, 0.2202436, 0]]),
        (
            "three",
            None,
            [[-0.04801238, -0.02956366, -0.01877468, 0], [0, 0.01787967, 0, -0.4652936], [0.05537792, 0, 0, 0]],
        ),
        ("time", None, [[0.008696374, 0.02522398, 0, -0.2953116]]),
        ("time", AGE, [[0.01641916, 0.02574615, 0, -0.2933969]]),
    ],
)
def test_the_elastic_net_agrees_with_glmnet(target, forced, in_r):
    coefficients = ElasticNet(penalty=0.05).fit(X, TARGETS[target], forced=forced).linear_form().coefficients
    np.testing.assert_allclose(coefficients[: len(in_r)], in_r, rtol=1e-4)


def test_ridge_leaves_a_forced_column_unshrunk():
    # coxph(Surv(time, status == 1) ~ age + ridge(size, marker, treated, theta = 50 * 399 / 400), d)
    cox = Cox(penalty=50).fit(X, TARGETS["time"], forced=AGE)
    assert cox.coefficients_ == pytest.approx([0.0166067, 0.02441718, 0.03587079, -0.331343], rel=1e-4)
    # glmnet as above, with alpha = 0, standardize = FALSE and lambda = 100 / 400 * 3 / 4
    form = Logistic(c=0.01).fit(X, TARGETS["two"], forced=AGE).linear_form()
    in_r = [-2.097123, 0.009363723, 0.03677391, 0.1397033, -0.03390003]
    assert [*form.intercepts, *form.coefficients[0]] == pytest.approx(in_r, rel=1e-3)


@pytest.mark.parametrize("model", [Cox(), ElasticNet(random_state=0)])
def test_noise_shrinks_true_columns_unless_they_are_forced(model):
    wide, y = np.hstack([X, np.random.default_rng(0).normal(size=(400, 500))]), regressions.cohort().outcome.y
    plain = Cox(penalty=0).fit(X, y).coefficients_[3]
    assert model.fit(wide, y).coefficients_[3] / plain < 0.5
    assert 0.9 < model.fit(wide, y, forced=np.arange(504) < 4).coefficients_[3] / plain < 1.5


def test_the_chosen_penalty_finds_a_few_genes_among_many():
    rng = np.random.default_rng(0)
    genes = rng.normal(size=(200, 2000))
    signal = genes[:, :3].sum(axis=1)
    for y in ((signal + rng.logistic(size=200) / 2 > 0).astype(int), followed(signal, rng)):
        (weights,) = ElasticNet(random_state=0).fit(genes, y).linear_form().coefficients
        assert set(np.argsort(-weights)[:3]) == {0, 1, 2}
        assert np.count_nonzero(weights) < 120


def test_the_inner_folds_keep_a_patients_rows_together():
    rng = np.random.default_rng(0)
    groups = np.arange(60).repeat(4)
    noise, y = rng.normal(size=(60, 200))[groups], rng.integers(0, 2, 60)[groups]
    grouped, leaking = (ElasticNet(random_state=0).fit(noise, y, groups=each).penalty_ for each in (groups, None))
    assert grouped > 30 * leaking


@pytest.mark.parametrize("model", [Logistic(), ElasticNet(random_state=0)])
@pytest.mark.parametrize("target", ["two", "three"])
def test_the_linear_form_gives_the_probabilities(model, target):
    form = model.fit(X, TARGETS[target], forced=AGE).linear_form()
    np.testing.assert_allclose(class_probability(X @ form.coefficients.T + form.intercepts), model.predict_proba(X))


@pytest.mark.parametrize("model", [Cox(splines=True), ElasticNet(random_state=0)])
def test_the_linear_form_gives_the_risks_of_both_causes(model):
    form = model.fit(X, TARGETS["time"]).linear_form()
    linear = with_splines(X, form.knots) @ form.coefficients.T + form.intercepts
    np.testing.assert_allclose(linear, model.predict_causes(X), atol=1e-10)


@pytest.mark.parametrize("forced", [False, True])
def test_rare_mutations_and_a_skewed_forced_column_do_not_undo_the_penalty(forced):
    rng = np.random.default_rng(0)
    nodes = rng.lognormal(0, 1.3, 200)
    wide = np.column_stack([nodes, rng.normal(size=(200, 200)), np.eye(200)[:, :60]])
    y = followed(np.log1p(nodes), rng)
    assert Cox().fit(wide, y, forced=np.arange(261) < forced).penalty_ > 100
    assert not CoxScore(k=20).fit(wide, y).get_support()[201:].any()
