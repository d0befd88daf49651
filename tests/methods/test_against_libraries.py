"""The table methods against scikit-learn's and SciPy's values, and against worked examples."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binned_statistic, f_oneway, spearmanr
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_selection import SelectFpr, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from cancerdash.data.columns import Columns
from cancerdash.methods.catalogue import Step
from cancerdash.methods.models.svm import Whiten
from cancerdash.outcomes.classes import Classes

RAW, Y = load_breast_cancer(return_X_y=True)
X = StandardScaler().fit_transform(RAW)
TRAIN, TEST = slice(0, None, 2), slice(1, None, 2)
NAMES = Columns(tuple(f"x{number}" for number in range(30)))


def built(kind, text):
    step = Step.parse(kind, text)
    return step.method.build(step.settings, 0)


@pytest.mark.parametrize(("text", "theirs"), [("standardize", StandardScaler()), ("min-max", MinMaxScaler())])
def test_scaling_passes_over_gaps(text, theirs):
    gappy = np.where(np.random.default_rng(0).random(RAW.shape) < 0.1, np.nan, RAW)
    ours = built("prepare", text).fit(gappy[TRAIN]).transform(gappy[TEST])
    np.testing.assert_allclose(ours, theirs.fit(gappy[TRAIN]).transform(gappy[TEST]), atol=1e-9)


def test_the_logarithm_keeps_the_sign():
    assert built("prepare", "log").fit_transform([[-3.0], [0], [7]]).ravel().tolist() == [-2, 0, 3]


# The prices of Han, Kamber and Pei's example.
@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("mean", [9, 9, 9, 22, 22, 22, 29, 29, 29]),
        ("median", [8, 8, 8, 21, 21, 21, 28, 28, 28]),
        ("boundary", [4, 4, 15, 21, 21, 24, 25, 25, 34]),
    ],
)
def test_bins_smooth_a_column_and_an_image_alike(by, expected):
    prices, smooth = np.array([4, 8, 15, 21, 21, 24, 25, 28, 34]), built("prepare", f"bin-smooth:bins=3,by={by}")
    assert smooth.fit_transform(prices[:, None]).ravel().tolist() == expected
    images = np.array([prices, prices + 100], np.uint8).reshape(2, 3, 3, 1)
    smoothed = smooth.fit(images[:1]).transform(images)
    assert smoothed.dtype == np.uint8
    assert smoothed.reshape(2, 9).tolist() == [expected, [value + 100 for value in expected]]


def test_equal_width_bins_are_scipys():
    means, _, number = binned_statistic(RAW[:, 3], RAW[:, 3], bins=7)
    np.testing.assert_allclose(
        built("prepare", "bin-smooth:bins=7,equal=width").fit_transform(RAW)[:, 3], means[number - 1]
    )


def test_bins_leave_gaps_categories_and_rare_flags_alone():
    flag = np.r_[0, np.ones(49)]
    table = np.c_[flag, 1 - flag, np.arange(50) % 20, np.full(50, np.nan)]
    smooth = built("prepare", "bin-smooth").fit(table, categorical=np.array([False, False, True, False]))
    np.testing.assert_array_equal(smooth.transform(table), table)


@pytest.mark.parametrize(("text", "theirs"), [("anova:k=7", SelectKBest(k=7)), ("anova:p=0.01", SelectFpr(alpha=0.01))])
def test_anova_keeps_what_scikit_learn_keeps(text, theirs):
    assert built("select", text).fit(RAW, Y).get_support().tolist() == theirs.fit(RAW, Y).get_support().tolist()


def test_f_statistics_and_fisher_scores_of_three_classes():
    wine, kind = load_wine(return_X_y=True)
    statistic = f_oneway(*(wine[kind == each] for each in range(3))).statistic
    np.testing.assert_allclose(built("select", "anova").fit(wine, kind).scores_, statistic)
    np.testing.assert_allclose(built("select", "fisher").fit(wine, kind).scores_, statistic * 2 / (len(wine) - 3))


def test_components_keep_the_variance_asked_for():
    np.testing.assert_allclose(
        built("select", "pca:variance=0.9").fit_transform(X), PCA(0.9).fit_transform(X), atol=1e-8
    )


@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("logistic:c=0.3", LogisticRegression(C=0.3)),
        ("naive-bayes", GaussianNB()),
        ("knn:k=7", KNeighborsClassifier(7)),
        ("knn:weights=inverse-square", KNeighborsClassifier(weights=lambda distances: distances**-2)),
        ("decision-tree:depth=3", DecisionTreeClassifier(max_depth=3, random_state=0)),
    ],
)
def test_probabilities_are_scikit_learns(text, theirs):
    ours, theirs = (model.fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST]) for model in (built("model", text), theirs))
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        ("rbf", SVC()),
        ("linear", SVC(kernel="linear")),
        ("sigmoid", SVC(kernel="sigmoid")),
        ("polynomial", SVC(kernel="poly", coef0=1)),
    ],
)
def test_an_svm_ranks_rows_by_its_margin(kernel, theirs):
    ours = built("model", f"svm:kernel={kernel}").fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])[:, 1]
    assert spearmanr(ours, theirs.fit(X[TRAIN], Y[TRAIN]).decision_function(X[TEST])).statistic > 0.999


@pytest.mark.parametrize("rows", [12, 200])
def test_whitening_gives_mahalanobis_distances(rows):
    table, shrinkage = RAW[:rows], 30 / (30 + rows)
    covariance = np.cov(table.T, bias=True)
    inverse = np.linalg.inv((1 - shrinkage) * covariance + shrinkage * np.diag(np.diag(covariance)))
    white = Whiten.fit(table).transform(RAW[-9:])
    np.testing.assert_allclose(cdist(white, white), cdist(RAW[-9:], RAW[-9:], "mahalanobis", VI=inverse), rtol=1e-6)


def test_the_mahalanobis_kernel_ignores_units():
    raw, scaled = (
        built("model", "svm:kernel=mahalanobis").fit(t[TRAIN], Y[TRAIN]).predict_proba(t[TEST]) for t in (RAW, X)
    )
    np.testing.assert_allclose(raw, scaled, atol=0.01)
    assert (raw.argmax(axis=1) == Y[TEST]).mean() > 0.9


def test_the_forest_and_its_out_of_bag_error_are_close_to_scikit_learns():
    ours = built("model", "random-forest").fit(X[TRAIN], Y[TRAIN])
    theirs = RandomForestClassifier(oob_score=True, random_state=0).fit(X[TRAIN], Y[TRAIN])
    assert np.abs(ours.predict_proba(X[TEST]) - theirs.predict_proba(X[TEST])).mean() < 0.02
    errors = ours.out_of_bag_errors(X[TRAIN], Y[TRAIN], np.arange(len(Y[TRAIN])))
    assert errors[-1] == pytest.approx(1 - theirs.oob_score_, abs=0.015)


def test_out_of_bag_error_is_not_flattered_by_a_patients_other_rows():
    rng = np.random.default_rng(0)
    noise, y, patient = (
        np.repeat(each, 2, axis=0) for each in (rng.normal(size=(100, 5)), np.arange(100) % 2, np.arange(100))
    )
    assert built("model", "random-forest").fit(noise, y).out_of_bag_errors(noise, y, patient)[-1] > 0.35


def test_the_network_learns_as_well_as_scikit_learns_and_keeps_its_best_epoch():
    ours = built("model", "ann").fit(X[TRAIN], Y[TRAIN])
    theirs = MLPClassifier(15, "tanh", solver="lbfgs", random_state=0).fit(X[TRAIN], Y[TRAIN])
    assert ours.score(X[TEST], Y[TEST]) > theirs.score(X[TEST], Y[TEST]) - 0.02
    losses, gradient, histogram = ours.diagnostics(NAMES, "ab", X[TRAIN], Y[TRAIN])
    aside = ours.predict_proba(X[TRAIN][ours.aside_])[np.arange(len(ours.aside_)), Y[TRAIN][ours.aside_]]
    assert min(losses.lines["Validation"]) == pytest.approx(-np.log(aside).mean(), rel=1e-3)
    assert gradient.lines["Gradient"][-1] < gradient.lines["Gradient"][0]
    assert sum(map(sum, histogram.lines.values())) == len(Y[TRAIN])


@pytest.mark.parametrize(("rule", "voting"), [("majority", "hard"), ("soft", "soft")])
def test_a_vote_of_three_is_scikit_learns(rule, voting):
    members = [("a", LogisticRegression()), ("b", GaussianNB()), ("c", KNeighborsClassifier())]
    ours = built("model", f"vote:members=logistic+naive-bayes+knn,rule={rule}").fit(X[TRAIN], Y[TRAIN])
    theirs = VotingClassifier(members, voting=voting).fit(X[TRAIN], Y[TRAIN])
    assert ours.predict(X[TEST]).tolist() == theirs.predict(X[TEST]).tolist()


class Reads:
    """A member whose probability is one of the columns."""

    def __init__(self, column):
        self.column = column

    def predict_proba(self, rows):
        return np.c_[1 - rows[:, self.column], rows[:, self.column]]


def test_mean_probability_breaks_a_tie_but_never_a_majority():
    opinions = np.array([[0.9, 0.9, 0.4, 0.4], [0.6, 0.6, 0.1, 0.1], [0.51, 0.51, 0.51, 0]])
    vote = built("model", "vote").fit(opinions, np.array([0, 1, 1]), members=[Reads(n) for n in range(4)])
    assert vote.predict(opinions).tolist() == [1, 0, 1]


def test_among_uneven_classes_the_call_is_still_the_majority_of_the_members_calls():
    outcome = Classes("rare", (np.arange(20) < 2).astype(int), ("no", "yes"))
    vote = built("model", "vote").fit(
        np.zeros((20, 3)), outcome.y, members=[Reads(n) for n in range(3)], outcome=outcome
    )
    assert outcome.predict(vote, np.array([[0.9, 0.05, 0.05], [0.2, 0.2, 0]]))["called"].tolist() == [0, 1]
