import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import ndimage

from cancerdash.data.source import Source
from cancerdash.scan import weights
from cancerdash.scan.assess import assess, suggest
from cancerdash.scan.formats.read import best_chest, series_in
from cancerdash.scan.marking import in_each
from cancerdash.scan.outline import outline_near
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place
from tests.ct_files import NODULE, chest, dicom, opened, picture


@pytest.fixture(scope="module")
def lidc(shared):
    return best_chest(series_in([Source("scan", shared / "data/ct/lidc_0003.zip")]))[1]


@pytest.mark.parametrize("angle", [0, 0.5, 2])
def test_an_ellipse_is_measured_along_its_axes(angle):
    rows, cols = (np.indices((64, 64)) - 31.5) * 0.5
    along, across = rows * np.cos(angle) + cols * np.sin(angle), cols * np.cos(angle) - rows * np.sin(angle)
    outline = outline_near(np.clip(1.5 - np.hypot(along / 10, across / 6), 0, 1), np.array([32, 32]), 0.5)
    assert (outline.long_mm, outline.short_mm) == pytest.approx((20, 12), abs=0.1)


def test_the_phantoms_nodules_are_suggested_largest_first():
    large, small = suggest(chest())[:2]
    assert large.place == pytest.approx(NODULE, abs=3)
    assert 16 < large.diameter_mm < 29  # between its core and the tips of its spicules
    assert small.diameter_mm == pytest.approx(7, abs=1.6)  # a pixel on each side, as radiologists include a blurred rim
    assert large.suspicion > 0.5 > small.suspicion


@pytest.mark.parametrize("save", [dicom, picture])
def test_the_aorta_is_not_suggested_in_a_single_slice(save):
    first, *others = suggest(opened(save(chest().hu[NODULE[0]])))
    assert first.place[1:] == pytest.approx(NODULE[1:], abs=3)
    assert all(np.hypot(spot.place.row - 271, spot.place.col - 245) > 18 for spot in others)


@pytest.mark.parametrize("save", [dicom, picture])
def test_a_click_on_the_aorta_is_refused_but_a_nodule_of_its_size_beside_the_hilum_is_not(save):
    hu = chest().hu[28].copy()
    hu[np.hypot(*(np.indices(hu.shape).T - (265, 155)).T) * 0.8 < 11] = 35
    aorta, nodule = (assess(opened(save(hu)), Place(0, *pixel)) for pixel in ((271, 245), (265, 155)))
    assert ("aorta" in aorta.refused, nodule.refused) == (True, "")


@pytest.mark.parametrize("off", [-3, -2, 2, 3])
def test_a_click_near_a_nodules_top_or_bottom_assesses_its_widest_slice(off):
    number, row, col = NODULE
    widest, spot = assess(chest(), Place(*NODULE)), assess(chest(), Place(number + off, row, col))
    assert (widest.clicked, spot.place.slice) == (None, number)
    assert (spot.diameter_mm, spot.suspicion) == pytest.approx((widest.diameter_mm, widest.suspicion), rel=0.05)
    said = spot.describe(chest())
    assert (said["z_mm"], said["assessed_z_mm"]) == (11.25 - 2.5 * off, 11.25)
    assert any("another slice" in caution for caution in said["cautions"])


@pytest.mark.parametrize("radius_mm", [5, 8, 11])
def test_a_nodule_of_solid_calcium_is_not_suspicious_at_any_size(radius_mm):
    ball = np.clip(radius_mm - np.hypot(*(np.indices(chest().hu.shape[1:]).T - (250, 130)).T) * 0.8, 0, 1)
    soft, calcium = (
        assess(opened(dicom(np.maximum(chest().hu[28], ball * (hu + 1000) - 1000))), Place(0, 250, 130))
        for hu in (40, 900)
    )
    assert (soft.calcified, calcium.calcified) == (False, True)
    assert calcium.suspicion < min(0.2, soft.suspicion / 2)


def test_the_screen_and_the_command_round_the_same_mean_diameter():
    spot = Spot(Place(*NODULE), long_mm=8.3, short_mm=4.8)  # whose mean in binary is a hair over 6.55
    assert spot.diameter_mm == spot.describe(chest())["diameter_mm"] == 6.55


def test_a_sweep_takes_one_thread_a_slice_and_leaves_other_visitors_theirs():
    def of_a_new_visitor():
        with ThreadPoolExecutor(1) as visitor:
            return visitor.submit(torch.get_num_threads).result()

    before = torch.get_num_threads(), of_a_new_visitor()
    assert in_each(lambda number: (number, torch.get_num_threads()), range(9)) == [(n, 1) for n in range(9)]
    assert (torch.get_num_threads(), of_a_new_visitor()) == before


def test_the_weights_take_5_mb_at_most():
    assert 0 < sum(file.stat().st_size for file in weights.FOLDER.iterdir()) <= 5_000_000


@pytest.mark.parametrize("pixel", [(5, 5), (190, 230), (224, 25)], ids=["air", "heart", "wall"])
def test_a_spot_outside_the_lungs_is_refused(pixel):
    refused = assess(chest(), Place(NODULE[0], *pixel)).refused
    assert "outside the lungs" in refused
    assert "does not exclude" in refused


@pytest.mark.parametrize("centre", [(250, 130), (250, 80), (235, 170)], ids=["free", "at the wall", "at the hilum"])
def test_a_mass_gets_no_score(centre):
    hu = chest().hu[28].copy()
    hu[(np.hypot(*(np.indices(hu.shape).T - centre).T) * 0.8 < 24) & (hu < -200)] = 35
    spot = assess(opened(dicom(hu)), Place(0, centre[0], centre[1] + 3))
    assert (spot.is_mass, spot.suspicion) == (True, None)


def test_the_diaphragms_dome_is_no_mass_since_no_lung_lies_below_it():
    hu = chest().hu[20:].copy()
    inside = np.hypot(*(np.indices(hu.shape[1:]).T - (250, 130)).T) * 0.8 < 24
    hu[4:8, inside] = 35
    assert assess(replace(chest(), hu=hu, z_mm=chest().z_mm[20:]), Place(5, 250, 130)).is_mass
    hu[4:, inside] = 35
    hu[12:] = np.where(ndimage.binary_fill_holes(hu[12] > -400), 35, -1000)
    assert assess(replace(chest(), hu=hu, z_mm=chest().z_mm[20:]), Place(5, 250, 130)).refused


def test_a_close_up_gives_what_the_whole_slice_does():
    number, row, col = NODULE
    whole = assess(chest(), Place(*NODULE))
    close = assess(opened(dicom(chest().hu[number, row - 35 : row + 36, col - 35 : col + 36])), Place(0, 35, 35))
    assert (close.diameter_mm, close.suspicion) == pytest.approx((whole.diameter_mm, whole.suspicion), rel=0.02)


def test_a_file_of_spots_keeps_its_order_and_outlives_a_bad_row(tmp_path, command):
    (tmp_path / "a.dcm").write_bytes(dicom(chest().hu[NODULE[0]], -7))
    (tmp_path / "spots.csv").write_text("path,col,row,z_mm\nz.dcm,1,1,\na.dcm,126,255,-7\na.dcm,126,255,50\n")
    absent, nodule, astray = command("scan", "--spots", tmp_path / "spots.csv")["nodules"]
    assert ("cannot be opened" in absent["refused"], "no slice at z" in astray["refused"]) == (True, True)
    assert [nodule[key] for key in ("col", "row", "z_mm", "mass")] == [126, 255, -7, False]


@pytest.mark.parametrize(("at", "reason"), [("1", "COL,ROW"), ("1,nan", "COL,ROW"), ("900,1", "outside the image")])
def test_a_bad_place_is_bad_input(tmp_path, refusal, at, reason):
    (tmp_path / "a.dcm").write_bytes(dicom(chest().hu[0]))
    assert reason in refusal("scan", tmp_path / "a.dcm", "--at", at)


def test_the_command_waits_for_neither_streamlit_nor_scikit_learn(tmp_path):
    (tmp_path / "a.dcm").write_bytes(dicom(chest().hu[NODULE[0]]))
    words = [sys.executable, "-X", "importtime", "-m", "cancerdash", "scan", tmp_path / "a.dcm", "--json"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["nodules"][0]["row"] == pytest.approx(NODULE[1], abs=3)
    assert not {"streamlit", "sklearn"} & set(done.stderr.split())


def test_lidc_suggests_its_largest_nodule_first(lidc):
    spots = suggest(lidc)
    assert lidc.stored(spots[0].place) == pytest.approx((364, 354, -186.5), abs=6)
    assert len(spots) <= 5
    assert not any(spot.is_mass for spot in spots)


def test_lidc_nodules_measure_as_radiologists_drew_them(shared, command):
    file = shared / "data/ct/lidc_0003_spots.csv"
    nodules = command("scan", "--spots", file)["nodules"]
    assert [spot["diameter_mm"] for spot in nodules] == pytest.approx(pd.read_csv(file).diameter_mm, rel=0.2)
    assert nodules[0]["suspicion"] > 0.7


@pytest.mark.parametrize("z_mm", [-169, -174, -176.5])
def test_a_solid_nodule_cut_near_its_edge_is_not_taken_for_a_small_faint_one(lidc, z_mm):
    spot = assess(lidc, lidc.place(308, 198, z_mm))
    assert (spot.type, spot.diameter_mm) == ("solid", pytest.approx(10.01, abs=1.5))


def test_a_picture_of_the_slice_gives_a_like_answer(lidc):
    spot = suggest(opened(picture(lidc.hu[lidc.place(364, 354, -186.5).slice])))[0]
    assert spot.place == pytest.approx((0, 354, 364), abs=6)
    assert spot.diameter_mm == pytest.approx(26.1, rel=0.15)
    assert spot.suspicion > 0.7


def test_normal_anatomy_is_refused(lidc):
    heart, aorta, liver = (260, 230, -200), (290, 320, -200), (150, 230, -260)
    assert all(assess(lidc, lidc.place(*at)).refused for at in (heart, aorta, liver, (150, 330, -200)))


def test_a_real_aorta_is_refused_all_the_way_down(shared, command):
    clicks = [f"--at=275,338,{z_mm}" for z_mm in range(-264, -365, -20)]
    assert all("refused" in spot for spot in command("scan", shared / "data/ct/lung_dx_a0001.zip", *clicks)["nodules"])


@pytest.mark.parametrize("at", [[], ["--at", "319,351,-214"]])
def test_a_real_mass_is_reported_as_one(shared, command, at):
    spot = command("scan", shared / "data/ct/lung_dx_a0001.zip", *at)["nodules"][0]
    assert (spot["mass"], spot["suspicion"]) == (True, None)
    assert [spot[key] for key in ("col", "row", "z_mm")] == pytest.approx([319, 351, -214], abs=25)
    assert any("thick" in caution for caution in spot["cautions"])
