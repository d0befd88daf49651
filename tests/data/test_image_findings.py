"""Look-alikes and shortcuts."""

import csv

import numpy as np
import pytest
from PIL import Image

import cancerdash
from cancerdash.data.images.lookalikes import look_alikes
from tests.images import encoded, texture, zipped

CHANGES = {
    "copy": lambda pixels: pixels,
    "mirror": np.fliplr,
    "quarter turn": np.rot90,
    "small turn": lambda pixels: np.asarray(Image.fromarray(pixels).rotate(17, Image.Resampling.BILINEAR)),
    "zoom": lambda pixels: np.asarray(Image.fromarray(pixels[6:-6, 6:-6]).resize((64, 64))),
    "brighter": lambda pixels: (pixels * 0.7 + 70).astype(np.uint8),
    "next slice": lambda pixels: (0.7 * pixels + 0.3 * texture(999)).astype(np.uint8),
}


def said(cohort, kind):
    return next((finding for finding in cohort.findings if finding.kind == kind), None)


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_joins_its_original_and_no_stranger_does(change):
    images = [texture(seed) for seed in range(100)]
    groups = look_alikes(np.array([*images, CHANGES[change](images[7])])[..., None])
    assert groups[-1] == groups[7]
    assert len(set(groups)) == 100


def test_a_slow_change_does_not_chain_every_image_into_one_group():
    images = [(texture(seed) // 2 + texture(seed + 1) // 2) for seed in range(200)]
    assert 1 < np.bincount(look_alikes(np.array(images)[..., None])).max() <= 20


def test_pictures_that_are_all_nearly_alike_are_not_taken_for_copies():
    noise = np.random.default_rng(0).normal(0, 12, (40, 64, 64))
    stripes = (128 + 80 * np.sin(np.arange(64) / 2) + noise).clip(0, 255).astype(np.uint8)
    assert len(set(look_alikes(stripes[..., None]))) == 40


def test_copies_are_split_only_on_request_and_with_a_caution():
    source = zipped({f"{'ab'[n % 2]}/{n}.png": encoded(texture(n % 10)) for n in range(20)})
    kept, split = (cancerdash.read(source, split_copies=choice) for choice in (False, True))
    assert (kept.describe()["patients"], said(kept, "look-alikes").caution) == (10, False)
    assert (split.describe()["patients"], said(split, "look-alikes").caution) == (20, True)


def _framed(pixels):
    return encoded(np.pad(pixels[3:-3, 3:-3], 3))


def _spotted(pixels):
    pixels[24:40, 24:40] = 255
    return encoded(pixels)


@pytest.mark.parametrize(
    ("second_class", "cue"),
    [
        (_framed, "border"),
        (lambda pixels: encoded(pixels[:, :60]), "size"),
        (lambda pixels: encoded(pixels, "TIFF"), "file format"),
        (encoded, None),
        (_spotted, None),
        (lambda pixels: encoded(pixels // 2), None),  # darker throughout, as one tissue is than another
    ],
)
def test_a_shortcut_is_named_and_a_true_difference_is_not(second_class, cue):
    content = {f"{'ab'[n % 2]}/{n}.png": (encoded, second_class)[n % 2](texture(n)) for n in range(60)}
    found = said(cancerdash.read(zipped(content)), "shortcut")
    assert (found.caution and f"its {cue}" in found.message) if cue else found is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iq_othnccd", "chest_ct_types"])
def test_both_ct_sets_raise_both_findings(shared, command, name):
    inspected = command("inspect", shared / "data" / "images" / f"{name}.zip")
    assert {"look-alikes", "shortcut"} <= {finding["kind"] for finding in inspected["findings"]}
    assert len(inspected["classes"]) == {"iq_othnccd": 3, "chest_ct_types": 4}[name]


@pytest.mark.slow
def test_most_histology_twins_are_found_without_the_key_and_few_strangers_are_joined(shared):
    folder = shared / "data" / "images"
    cohort = cancerdash.read(folder / "lc25000_lung.zip")
    tile = {row["file"]: row["tile"] for row in csv.DictReader((folder / "lc25000_tiles.csv").read_text().splitlines())}
    twins = cohort.groups[np.argsort([tile[name] for name in cohort.ids])].reshape(-1, 2)
    assert (twins[:, 0] == twins[:, 1]).mean() > 0.7
    assert (np.bincount(cohort.groups) > 2).sum() < 10
    assert not said(cohort, "shortcut")
