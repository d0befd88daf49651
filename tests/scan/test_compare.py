from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from cancerdash.errors import InputError
from cancerdash.scan.case.align import align
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.compare import NOT_ALIGNED
from cancerdash.scan.case.opening import assess_scan, open_scan
from cancerdash.scan.volume import Place
from tests.ct_files import NODULE, chest

SMALL = Place(28, 209, 339)


@pytest.mark.slow
def test_real_landmarks_land_within_2_mm(shared):
    earlier, later = (open_scan(shared / f"data/pair/{name}.mha").volume for name in ("baseline", "later"))
    before, after = np.hsplit(np.loadtxt(shared / "data/pair/landmarks.csv", delimiter=",", skiprows=1), 2)
    alignment = align(later, earlier)
    assert np.linalg.norm(alignment.to_earlier(after) - before, axis=1).mean() < 2
    assert np.linalg.norm(alignment.to_later(before) - after, axis=1).mean() < 2


@pytest.mark.slow
def test_two_patients_without_identifiers_are_not_compared(shared):
    one, other = (open_scan(shared / f"data/chests/lidc_{name}.zip").volume for name in ("0006", "0008"))
    case = Case(one)
    case.compare(other, same_patient=True)
    assert NOT_ALIGNED in case.cautions


@pytest.mark.slow
def test_the_phantoms_large_nodule_has_grown_and_its_small_one_has_not(command):
    at = [f"--at={col},{row},{chest().z_mm[number]}" for number, row, col in (NODULE, SMALL)]
    result = command("scan", "phantom", "--prior", "earlier-phantom", *at, "--guideline", "bts", "--patient", "age=60")
    large, small = (nodule["change"] for nodule in result["nodules"])
    assert (large["status"], small["status"], small["doubling_days"]) == ("grown", "stable", None)
    assert large["doubling_days"] == pytest.approx(182 * np.log(2) / np.log(0.75**-3), rel=0.45)
    assert result["follow_up"]["code"] == "work-up"


def erased(volume):
    hu = volume.hu.copy()
    hu[25:32, 199:220, 329:350] = hu[25:32, 150:171, 310:331].clip(max=-800)
    return replace(volume, hu=hu)


@pytest.mark.slow
def test_a_nodule_is_new_or_gone_only_where_the_other_scan_shows_clear_lung():
    case = Case(chest())
    nodule = case.mark(SMALL)
    case.compare(erased(chest()))
    assert case.change(nodule).status == "new"
    case.compare(replace(chest(), hu=chest().hu[:24], z_mm=chest().z_mm[:24]))
    assert (case.change(nodule).status, "does not cover" in case.change(nodule).sentence) == ("unknown", True)
    case.pair(nodule, Place(*NODULE))
    assert case.change(nodule).status == "smaller"

    case = Case(erased(chest()))
    case.compare(chest())
    assert [pairing.unknown for spot, pairing in case.lost if spot.place == pytest.approx(SMALL, abs=3)] == [""]


@pytest.mark.parametrize(
    ("earlier", "option"), [({"patient": "another"}, "same_patient"), ({"taken": date(2021, 1, 1)}, "days")]
)
def test_another_patient_or_a_later_date_is_refused(earlier, option):
    with pytest.raises(InputError) as refusal:
        Case(replace(chest(), patient="one")).compare(replace(chest(), **earlier))
    assert refusal.value.option == option


def test_days_are_checked_before_the_search():
    with pytest.raises(InputError, match="from 1 to"):
        assess_scan("phantom", prior="phantom", days=-3)
