import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import ndimage

from cancerdash import progress
from cancerdash.data.source import Source
from cancerdash.scan.assess import assess, suggest
from cancerdash.scan.chest import chest_of
from cancerdash.scan.detect.whole_scan import IN_SECTIONS
from cancerdash.scan.formats.read import best_chest, series_in
from cancerdash.scan.grid import point_of, resampled
from cancerdash.scan.networks import weights
from cancerdash.scan.networks.inference import judged_in_sections, parallel_map
from cancerdash.scan.networks.planar import SECTION_SIDE
from cancerdash.scan.outline import outline_near
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import SIDES_UNKNOWN, Place, Volume
from tests.ct_files import NODULE, chest, dicom, opened, picture


@pytest.fixture(scope="module")
def lidc(shared):
    return best_chest(series_in([Source("scan", shared / "data/ct/lidc_0003.zip")]))[1]


def distances_mm(centre):
    offsets = np.ix_(
        *((np.arange(n) - at) * mm for n, at, mm in zip(chest().hu.shape, centre, (2.5, 0.8, 0.8), strict=False))
    )
    return np.sqrt(sum(np.float32(offset) ** 2 for offset in offsets))


def with_balls(centres, radius_mm, hu=35):
    filled = np.clip(radius_mm + 0.5 - np.min([distances_mm(centre) for centre in centres], axis=0), 0, 1)
    return replace(chest(), hu=(chest().hu + filled * np.maximum(hu - chest().hu, 0)).astype(np.int16))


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
    assert list(parallel_map(lambda number: (number, torch.get_num_threads()), range(9))) == [(n, 1) for n in range(9)]
    assert (torch.get_num_threads(), of_a_new_visitor()) == before


def test_the_weights_take_7_mb_at_most():
    assert 0 < sum(file.stat().st_size for file in weights.FOLDER.iterdir()) <= 7_000_000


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


def in_lungs(volume, *places):
    return [chest_of(volume).is_near(point_of(volume, Place(*place)), 0) for place in places]


@pytest.mark.slow
def test_the_diaphragms_dome_is_no_mass_and_the_gas_under_it_is_no_lung():
    hu = chest().hu.copy()
    body = ndimage.binary_fill_holes(hu[30] > -400)
    hu[32:, body] = 35
    dome = distances_mm((50, 250, 130)) < 65
    hu[dome & body] = 35
    hu[distances_mm((38, 250, 130)) < 20] = -990
    volume = replace(chest(), hu=hu)
    assert assess(volume, Place(26, 250, 130)).refused
    assert not any(spot.is_mass for spot in suggest(volume))
    assert in_lungs(volume, (38, 250, 130), (10, 250, 130)) == [False, True]


def test_the_lungs_hold_a_nodule_on_the_wall_but_not_the_heart():
    volume = with_balls([(20, 230, 70)], 10)
    assert in_lungs(volume, (20, 230, 74), (20, 190, 230), (20, 230, 40)) == [True, False, False]


@pytest.mark.parametrize("radius_mm", [6, 11, 24])
def test_a_click_anywhere_in_a_lesion_gives_one_measurement(radius_mm):
    volume, reach = with_balls([(26, 220, 120)], radius_mm), 0.8 * radius_mm
    clicks = (26, 220, 120), (26 - int(reach / 2.5), 220, 120), (26, 220 + reach / 0.8, 120)
    first, *others = (assess(volume, Place(*click)) for click in clicks)
    assert first.diameter_mm == pytest.approx(2 * radius_mm, rel=0.15)
    assert first.volume_mm3 == pytest.approx(4 / 3 * np.pi * radius_mm**3, rel=0.35)
    assert first.mask.voxels.sum() * 2.5 * 0.8**2 == pytest.approx(first.volume_mm3, rel=0.15)
    assert (first.side, first.suspicion is None) == ("right", radius_mm > 15)
    for other in others:
        assert (other.diameter_mm, other.volume_mm3) == pytest.approx((first.diameter_mm, first.volume_mm3), rel=0.05)


def test_a_nodule_that_the_scan_cuts_off_is_measured_only_where_it_was_scanned():
    whole = with_balls([(26, 220, 120)], 11)
    spot = assess(replace(whole, hu=whole.hu[26:], z_mm=whole.z_mm[26:]), Place(0, 220, 120))
    assert spot.volume_mm3 == pytest.approx(2 / 3 * np.pi * 11**3 + np.pi * 11**2 * 1.25, rel=0.3)
    assert any("end of the scan" in caution for caution in spot.cautions)


def test_the_solid_part_is_measured_from_the_densities():
    hazy = with_balls([(26, 200, 340)], 9, -560)
    part_solid = replace(hazy, hu=np.maximum(hazy.hu, with_balls([(26, 200, 340)], 4).hu))
    spots = [assess(volume, Place(26, 200, 340)) for volume in (hazy, part_solid)]
    assert [(spot.type, spot.side) for spot in spots] == [("ground glass", "left"), ("part-solid", "left")]
    assert [spot.solid_mm for spot in spots] == [0, pytest.approx(8, abs=2)]


@pytest.mark.slow
def test_the_list_is_as_long_as_the_findings_and_progress_is_reported():
    centres = [(number, row, col) for number in (6, 20, 33) for row, col in ((180, 110), (290, 140), (270, 340))]
    events = []
    with progress.listening(events.append):
        spots = suggest(with_balls(centres, 4.5))
    assert all(any(spot.mask.holds(Place(*centre)) and not spot.is_doubtful for spot in spots) for centre in centres)
    shares = [event.step / event.value for event in events]
    assert (shares == sorted(shares), len(shares) > 3, shares[-1]) == (True, True, 1)


def test_a_doubtful_mark_shows_no_suspicion_until_it_is_accepted():
    spot = Spot(Place(*NODULE), long_mm=12, short_mm=10, score=0.85, type="solid", confidence=0.3)
    assert (spot.suspicion, "%" in spot.headline) == (None, False)
    assert replace(spot, confidence=None).suspicion == 0.85


def test_a_scan_without_sides_gives_none():
    assert assess(replace(chest(), cautions=(SIDES_UNKNOWN,)), Place(*NODULE)).side is None


def test_a_searched_scan_is_freed():
    volume = replace(chest())
    assess(volume, Place(*NODULE))
    reference = weakref.ref(volume)
    del volume
    assert reference() is None


@pytest.mark.parametrize("step", [0.4, 1, 3.7])
def test_resampling_keeps_a_ramp_across_uneven_slices(step):
    source = [np.array([*range(20), *range(24, 50, 2)], float), np.arange(50.0), np.arange(50.0)]
    target = [np.array([22.0]), np.arange(10, 40, step), np.arange(10, 40, step)]
    ramp = [
        sum(slope * axis for slope, axis in zip((3, 1, -2), np.ix_(*axes), strict=False)) for axes in (source, target)
    ]
    assert resampled(ramp[0], source, target) == pytest.approx(ramp[1], abs=0.15)


def test_a_close_up_gives_what_the_whole_slice_does():
    number, row, col = NODULE
    whole = assess(chest(), Place(*NODULE))
    close = assess(opened(dicom(chest().hu[number, row - 35 : row + 36, col - 35 : col + 36])), Place(0, 35, 35))
    assert (close.diameter_mm, close.suspicion) == pytest.approx((whole.diameter_mm, whole.suspicion), rel=0.02)


@pytest.mark.slow
def test_lidc_suggests_its_three_nodules_with_the_readers_volumes(shared, lidc):
    marks = pd.read_csv(shared / "data/chests/marks.csv").query("scan == 'lidc_0003' and kind == 'nodule'")
    spots = [spot for spot in suggest(lidc) if not spot.is_doubtful]
    places = [lidc.place(col=mark.col, row=mark.row, z_mm=mark.z_mm) for mark in marks.itertuples()]
    found = [next(spot for spot in spots if spot.mask.holds(place)) for place in places]
    assert [spot.volume_mm3 for spot in found] == pytest.approx(marks.volume_mm3, rel=0.25)
    assert [spot.side for spot in found] == ["left", "left", "right"]
    assert spots[0] is found[0]
    assert not any(spot.is_mass for spot in spots)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "slices"), [("lidc_0007", 106), ("radiogenomics_001", 226)])
def test_the_dome_at_which_a_scan_stops_is_not_suggested(shared, name, slices):
    scan = best_chest(series_in([Source("scan", shared / f"data/chests/{name}.zip")]))[1]
    spots = suggest(Volume(scan.hu[:slices], scan.pixel_mm, scan.z_mm[:slices]))
    assert [spot.headline for spot in spots if spot.is_mass and not spot.is_doubtful] == []


@pytest.mark.slow
def test_both_faint_nodules_beside_a_mass_are_suggested(shared):
    scan = best_chest(series_in([Source("scan", shared / "data/chests/lidc_0008.zip")]))[1]
    points = np.array([point_of(scan, spot.place) for spot in suggest(scan) if not spot.is_doubtful])
    for col, row, z_mm in [(122, 290, -168.22), (369, 270, -125.72)]:  # as three and four readers marked
        assert np.linalg.norm(points - point_of(scan, scan.place(col=col, row=row, z_mm=z_mm)), axis=1).min() < 4.5


@pytest.mark.parametrize("heading", [(1, 0, 0), (0, 1, 0), (1, 1, 1), (0.3, -1, 0.6)])
def test_sections_tell_a_ball_from_a_vessel_of_its_width_whichever_way_that_runs(heading):
    offsets = np.indices((SECTION_SIDE,) * 3).T - (SECTION_SIDE - 1) / 2
    distance = np.linalg.norm(offsets, axis=-1)
    from_axis = np.linalg.norm(np.cross(offsets, heading / np.linalg.norm(heading)), axis=-1)
    noise = np.random.default_rng(0).normal(-850, 20, distance.shape)
    cubes = (np.float32(noise + 880 * ndimage.gaussian_filter(1.0 * (each < 3), 0.7)) for each in (distance, from_axis))
    ball, vessel = (judged_in_sections(weights.detectors().section_finder, cube) for cube in cubes)
    assert ball > IN_SECTIONS.even > vessel


@pytest.mark.slow
def test_a_spiculated_nodule_in_dark_lung_is_suggested_and_the_bowel_is_no_mass(shared):
    scan = best_chest(series_in([Source("scan", shared / "data/chests/lidc_0007.zip")]))[1]
    spots = [spot for spot in suggest(scan) if not spot.is_doubtful]
    assert any(spot.mask.holds(scan.place(col=194, row=290, z_mm=-89.5)) for spot in spots)  # as four readers marked
    assert not any(spot.is_mass for spot in spots)


@pytest.mark.slow
def test_lidc_nodules_measure_as_radiologists_drew_them(shared, command):
    file = shared / "data/ct/lidc_0003_spots.csv"
    nodules = command("scan", "--spots", file)["nodules"]
    assert [spot["diameter_mm"] for spot in nodules] == pytest.approx(pd.read_csv(file).diameter_mm, rel=0.2)
    assert nodules[0]["suspicion"] > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("z_mm", [-169, -174, -176.5])
def test_a_solid_nodule_cut_near_its_edge_is_not_taken_for_a_small_faint_one(lidc, z_mm):
    spot = assess(lidc, lidc.place(col=308, row=198, z_mm=z_mm))
    assert (spot.type, spot.diameter_mm) == ("solid", pytest.approx(10.01, abs=1.5))


@pytest.mark.slow
def test_a_picture_of_the_slice_gives_a_like_answer(lidc):
    spot = suggest(opened(picture(lidc.hu[lidc.place(col=364, row=354, z_mm=-186.5).slice])))[0]
    assert spot.place == pytest.approx((0, 354, 364), abs=6)
    assert spot.diameter_mm == pytest.approx(26.1, rel=0.15)
    assert spot.suspicion > 0.7


@pytest.mark.slow
def test_normal_anatomy_is_refused(lidc):
    heart, aorta, liver = (260, 230, -200), (290, 320, -200), (150, 230, -260)
    for col, row, z_mm in heart, aorta, liver, (150, 330, -200):
        assert assess(lidc, lidc.place(col=col, row=row, z_mm=z_mm)).refused


@pytest.mark.slow
def test_a_real_aorta_is_refused_all_the_way_down(shared, command):
    clicks = [f"--at=275,338,{z_mm}" for z_mm in range(-264, -365, -20)]
    assert all("refused" in spot for spot in command("scan", shared / "data/ct/lung_dx_a0001.zip", *clicks)["nodules"])


@pytest.mark.slow
@pytest.mark.parametrize("at", [[], ["--at", "319,351,-214"]])
def test_a_real_mass_is_reported_as_one(shared, command, at):
    spot = command("scan", shared / "data/ct/lung_dx_a0001.zip", *at)["nodules"][0]
    assert (spot["mass"], spot["suspicion"]) == (True, None)
    assert [spot[key] for key in ("col", "row", "z_mm")] == pytest.approx([319, 351, -214], abs=25)
    assert any("thick" in caution for caution in spot["cautions"])
