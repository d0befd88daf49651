"""Training on images."""

from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import constants
from skimage.exposure import equalize_hist

import cancerdash
from cancerdash import Recipe
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import Step
from cancerdash.methods.search.trials import ShortTrials
from cancerdash.methods.search.tune import Choice, Problem
from cancerdash.methods.vision import weights
from cancerdash.methods.vision.cnn import PATIENCE, Cnn
from cancerdash.methods.vision.gradcam import grad_cam
from cancerdash.model.model import Model
from cancerdash.progress import listening
from cancerdash.report.charts.images import before_and_after, confident_mistakes
from cancerdash.study.analyses.random_split import random_split_scores
from tests.cohorts_images_classes import cohort
from tests.images import encoded, texture, zipped

CNN = "cnn:size=32,epochs=12"


@pytest.fixture
def pretrained():
    if not weights.obtainable():
        pytest.skip("the pretrained weights are not on this machine, and cannot be downloaded")


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.delenv(weights.SETTING, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    weights._hub_answers.cache_clear()
    yield
    weights._hub_answers.cache_clear()


def prepared(text, images):
    step = Step.parse("prepare", text)
    return step.method.build(step.settings, 0).fit(images).transform(images)


def test_grey_and_equalize_agree_with_their_definitions():
    colour = cohort(channels=3, side=64).values[:3]
    grey = prepared("grey", colour)
    np.testing.assert_allclose(grey[..., 0], colour @ [0.299, 0.587, 0.114], atol=0.51)
    np.testing.assert_allclose(prepared("equalize", grey)[0, ..., 0], 255 * equalize_hist(grey[0, ..., 0]), atol=10)


@pytest.mark.parametrize(
    ("given", "prepare"),
    [
        ({}, "embed standardize"),
        ({"models": "cnn"}, ""),
        ({"models": "random-forest"}, "embed standardize"),
        ({"models": ["cnn", "decision-tree"], "prepare": "grey"}, "grey embed standardize"),
        ({"prepare": ["grey", "min-max"]}, "grey embed min-max"),
        ({"prepare": ["grey", "embed", "standardize"], "models": "cnn"}, "grey"),
        ({"prepare": "pixels", "select": "pca"}, "pixels"),
    ],
)
def test_images_become_a_table_only_when_a_method_needs_one(monkeypatch, given, prepare):
    monkeypatch.setenv(weights.SETTING, "somewhere")
    filled = Recipe(**given).for_cohort(cohort())
    assert [step.method.name for step in filled.steps("prepare") if step.method.name != "log"] == prepare.split()
    assert filled.folds == 5
    assert filled.for_cohort(cohort()) == filled


@pytest.mark.parametrize("given", [{"models": "cnn", "select": "gwo"}, {"models": "vote:members=cnn+knn"}])
def test_a_cnn_is_refused_where_a_table_is_needed(offline, given):
    with pytest.raises(InputError, match="cnn"):
        Recipe(**given).for_cohort(cohort())


def test_offline_the_default_is_the_cnn_and_embed_says_what_to_do(offline):
    assert Recipe().for_cohort(cohort()).models == ("cnn",)
    assert Recipe(models="random-forest").for_cohort(cohort()).prepare[0] == "pixels"
    with pytest.raises(InputError, match="could not be downloaded"):
        cancerdash.run(cohort(), Recipe(prepare="embed"))


@pytest.mark.slow
def test_the_embedding_is_torchvisions_resnet_up_to_its_third_stage(pretrained):
    import torch
    from torchvision import models, transforms

    images, network, found = cohort(side=64, channels=3).values[:9], models.resnet18().eval(), []
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.load().items()})
    network.layer3.register_forward_hook(lambda _, given, output: found.append(output.mean(dim=(2, 3)).detach()))
    preset = models.ResNet18_Weights.DEFAULT.transforms()
    network(transforms.Normalize(preset.mean, preset.std)(torch.stack([*map(transforms.ToTensor(), images)])))
    np.testing.assert_allclose(prepared("embed:size=64", images)[:, -256:], found[0], atol=1e-4)


@pytest.fixture(scope="module")
def side_by_side():
    recipe = Recipe(prepare="pixels", models=[CNN, "decision-tree"], tune="gwo:wolves=3,iterations=2", folds=2)
    return cancerdash.run(cohort(), recipe, workers=2)


@pytest.mark.slow
def test_a_cnn_and_a_tree_are_each_scored_before_and_after_tuning(side_by_side):
    assert list(side_by_side.summary.models) == [CNN, f"{CNN}+gwo", "decision-tree", "decision-tree+gwo"]
    assert side_by_side.summary.models[CNN]["auc"].value > 0.95
    assert set(side_by_side.final.models[f"{CNN}+gwo"].settings) == {"rate", "filters", "dropout", "units", "batch"}
    assert {"Loss", "Accuracy", "Fitness"} <= {event.series.quantity for event in side_by_side.trace}
    assert len(before_and_after(side_by_side, "false_negative_rate")) == 2


@pytest.mark.slow
def test_a_cnn_gives_the_same_beside_other_models_and_on_any_number_of_workers(side_by_side):
    alone = cancerdash.run(cohort(), Recipe(models=CNN, folds=2), workers=1)
    assert np.array_equal(alone.once_each(CNN).predictions, side_by_side.once_each(CNN).predictions)


@pytest.mark.slow
def test_mistakes_come_surest_first(side_by_side):
    found = confident_mistakes(side_by_side, "decision-tree")
    wrong = 1 - side_by_side.summary.models["decision-tree"]["accuracy"].value
    assert len(found) == round(90 * wrong) > 0
    assert [m.probability for m in found] == sorted((m.probability for m in found), reverse=True)


def assert_looks_at_the_spot(model):
    new = cohort(seed=5)
    images = new.values[new.outcome.y == 1][:8]
    heat = grad_cam(model.steps, model.estimator, images, np.ones(8, int))
    spot = images[..., 0] > 150
    assert (heat.shape, heat.min() >= 0, heat.max()) == ((8, 32, 32), True, 1)
    assert heat[spot].mean() > 3 * heat[~spot].mean()


@pytest.mark.slow
def test_grad_cam_finds_the_spot_for_a_cnn(side_by_side):
    assert_looks_at_the_spot(Model.of(side_by_side, CNN))
    tree = Model.of(side_by_side, "decision-tree")
    assert grad_cam(tree.steps, tree.estimator, cohort().values[:1], [0]) is None


@pytest.mark.slow
def test_grad_cam_finds_the_spot_through_an_embedding(pretrained):
    assert_looks_at_the_spot(Model.of(cancerdash.run(cohort(rows=40), Recipe(models="logistic", folds=2), workers=1)))


@pytest.mark.slow
def test_training_on_noise_stops_early():
    data, events = cohort(), []
    y = np.random.default_rng(1).permutation(data.outcome.y)
    with listening(events.append):
        Cnn(size=32, epochs=100, random_state=0).fit(data.values, y)
    losses = [event.value for event in events if event.series == ("Loss", "Epoch", "Set aside")]
    assert len(losses) == np.argmin(losses) + 1 + PATIENCE < 100


@pytest.mark.slow
def test_a_poor_wolf_is_dropped_early_and_never_leads():
    data = cohort()
    judge = ShortTrials(Problem(Step.parse("model", CNN), data.values, np.empty(0), data.outcome, data.groups, 0))
    *good, poor = judge([Choice((("rate", rate), ("batch", 8))) for rate in (0.003, 0.005, 1e-6)])
    assert len(judge.at_end) == 2
    assert poor > max(good)


@pytest.mark.slow
def test_copies_with_random_classes_score_at_chance_though_a_random_split_claims_more():
    content = {f"{'ab'[n % 2]}/{n}-{copy}.png": encoded(texture(n)) for n in range(60) for copy in range(3)}
    study = cancerdash.run(cancerdash.read(zipped(content)), Recipe(prepare="pixels", models="knn:k=1"), workers=1)
    accuracy = study.summary.overall["accuracy"]
    assert accuracy.low < 0.5 < accuracy.high
    assert random_split_scores(study)["accuracy"] > 0.9


@pytest.mark.slow
def test_the_synthetic_sample_is_learned_and_shuffled_classes_are_not():
    sample, recipe = cancerdash.read("drawn-chests"), Recipe(models=CNN, folds=2)
    shuffled = replace(sample, outcome=sample.outcome.take(np.random.default_rng(0).permutation(len(sample))))
    real, null = (cancerdash.run(each, recipe).summary.overall["auc"] for each in (sample, shuffled))
    assert real.low > 0.75
    assert null.low < 0.5 < null.high
