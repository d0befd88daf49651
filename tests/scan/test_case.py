"""A case through the command and Python, and the files that it leaves."""

import io
import json
import re
import subprocess
import sys
from base64 import b64decode

import numpy as np
import pytest
import SimpleITK
from PIL import Image, ImageDraw

from cancerdash.errors import InputError
from cancerdash.report.documents.scan import exported, printable
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.nodule import Caliper
from cancerdash.scan.case.opening import assess_scan
from cancerdash.scan.case.summary import report_text
from cancerdash.scan.volume import Place
from tests.ct_files import NODULE, chest, dicom, opened, picture, saved, slices

SMALL = Place(28, 209, 339)


@pytest.fixture
def case():
    case = Case(chest())
    case.mark(Place(*NODULE))
    return case


def along(case, way, mm):
    """A caliper line along the first nodule's long axis, or at right angles to it."""
    spot = case.marks[0].found
    down, across = np.diff(spot.outline.long_axis, axis=0)[0] / spot.outline.long_mm
    half = np.array([down, across] if way == "long" else [-across, down]) * mm / 2
    return Caliper(spot.place.slice, *(tuple((spot.outline.centre + sign * half) / 0.8) for sign in (-1, 1)))


@pytest.mark.parametrize("way", ["long", "short"])
def test_one_caliper_line_changes_one_diameter(case, way):
    nodule = case.measure(along(case, way, 21.5))
    assert (case.marks, nodule.caliper_sizes(case.volume.pixel_mm)) == ([nodule], {f"{way}_mm": 21.5})


def test_lines_belong_to_one_nodule_and_one_slice(case):
    large = case.measure(along(case, "long", 25))
    small = case.measure(Caliper(SMALL.slice, (209, 334), (209, 344)))
    assert (len(large.calipers), len(small.calipers), case.marks) == (1, 1, [large, small])
    case.measure(line := along(case, "short", 15)._replace(slice=NODULE[0] + 1))
    assert large.calipers == [line]


def test_a_mistyped_diameter_loses_nothing(case):
    (nodule,) = case.marks
    nodule.correct("long_mm", 2.7)
    nodule.correct("long_mm", 27)
    assert (nodule.spot.long_mm, nodule.spot.short_mm) == (27, nodule.found.short_mm)
    nodule.correct("long_mm", None)
    assert (nodule.spot.long_mm, nodule.spot.by_hand) == (nodule.found.long_mm, False)


def test_the_clinicians_answers_are_printed_and_the_models_marked_as_such(case):
    case.marks[0].answers |= {"type": "part-solid", "spiculated": False}
    for text in (printable(case), report_text(case)):
        assert "part-solid (clinician; model: solid)" in text
        assert "not seen (clinician; model: seen)" in text
        assert "Solid nodule" not in text


def test_a_name_burnt_into_a_picture_is_not_printed():
    def printed(name):
        image = Image.open(io.BytesIO(picture(chest().hu[NODULE[0]])))
        ImageDraw.Draw(image).text((4, 70), name, fill=255, font_size=16)  # inside the box round the body
        image.save(file := io.BytesIO(), "PNG")
        case = Case(opened(file.getvalue(), pixel_mm=0.8))
        case.mark(Place(0, *NODULE[1:]))
        return np.array(Image.open(io.BytesIO(b64decode(re.search(r'base64,([^"]+)', printable(case))[1]))), int)

    assert np.abs(printed("SMITH, JANE") - printed("")).max() < 30


def test_marks_and_answers_follow_to_another_scale(case):
    case.patient["age"], case.marks[0].answers["upper_lobe"] = 60, True
    moved = case.carried_to(opened(picture(chest().hu[NODULE[0]])), lambda place: np.array([0, *place[1:]]))
    assert (moved.patient, [(mark.state, mark.answers) for mark in moved.marks]) == (
        {"age": 60},
        [("accepted", {"upper_lobe": True})],
    )


@pytest.fixture
def study(tmp_path):
    """Stored feet first, so that its columns are mirrored."""
    tags = {"PatientID": "Secret-7", "StudyDate": "20240607", "ImageOrientationPatient": [-1, 0, 0, 0, 1, 0]}
    return saved(tmp_path / "Secret", slices(chest().hu[9:22, :, ::-1], **tags))


AT = (447 - NODULE[2], NODULE[1], -15)


def test_the_seg_reads_back_in_itk_at_the_nodule(tmp_path, study):
    case = assess_scan(study, at=[AT])
    (tmp_path / "seg.dcm").write_bytes(exported(case, ".dcm"))
    image = SimpleITK.ReadImage(tmp_path / "seg.dcm")
    inside = np.argwhere(SimpleITK.GetArrayFromImage(image))
    centre = image.TransformContinuousIndexToPhysicalPoint(inside.mean(axis=0)[::-1].tolist())
    assert centre == pytest.approx((-0.8 * AT[0], 0.8 * AT[1], AT[2]), abs=2)
    assert image.GetMetaData("0010|0020").strip() == "Secret-7"


def test_the_case_file_reopens_with_its_scan_and_no_other(tmp_path, study):
    case = assess_scan(study, at=[AT], guideline="bts", patient={"age": 67, "upper-lobe": "yes"})
    case.marks[0].correct("short_mm", 15)
    (file := tmp_path / "case.json").write_bytes(exported(case, ".json"))
    assert not re.search("Secret|2024", file.read_text() + re.sub(r"base64,\S+", "", printable(case)))
    again = assess_scan([study, file])
    assert report_text(again) == report_text(case)
    assert (again.marks[0].spot.short_mm, again.marks[0].answers) == (15, {"upper_lobe": True})
    with pytest.raises(InputError, match="another scan"):
        assess_scan(["phantom", file])


def test_a_case_file_of_format_1_opens(tmp_path):
    mark = {"place": NODULE, "state": "accepted", "confidence": 0.9, "sizes": {"long_mm": 9, "short_mm": 7}}
    mark |= {"answers": {"type": "solid"}, "calipers": [[15, [250, 120], [260, 130]]], "paired": "new"}
    saved = {"cancerdash_case": 1, "model_version": "1", "scan": chest().fingerprint, "geometry": [None] * 3}
    saved |= {"is_searched": True, "patient": {"age": 60}, "guideline": "fleischner", "marks": [mark], "earlier": None}
    (tmp_path / "case.json").write_text(json.dumps(saved))
    case = assess_scan(["phantom", tmp_path / "case.json"])
    assert (case.follow_up.code, "measured again" in case.cautions[-1]) == ("ct-6-12", True)


def test_the_command_gives_an_unconfirmed_next_step_or_asks(study, command):
    words = ["scan", study, "--at", ",".join(map(str, AT)), "--guideline", "fleischner"]
    follow_up = command(*words, "--patient", "age=67", "risk=high")["follow_up"]
    assert (follow_up["code"], "Unconfirmed" in follow_up["advice"]) == ("ct-3-or-work-up", True)
    asking = command(*words)
    assert (asking["follow_up"]["code"], asking["questions"][0]["option"]) == (None, "--patient")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--at 1", "COL,ROW"),
        ("--at 1,nan", "COL,ROW"),
        ("--at 900,1", "outside the image"),
        ("--guideline nice", "fleischner"),
        ("--patient age", "KEY=VALUE"),
        ("--days 30", "--prior"),
        ("--out a.pdf", ".html"),
        ("--prior phantom", "whole scans"),
        ("--pixel-mm 1", "of its own"),
    ],
)
def test_a_bad_option_is_bad_input(tmp_path, refusal, words, reason):
    (tmp_path / "a.dcm").write_bytes(dicom(chest().hu[0]))
    assert reason in refusal("scan", tmp_path / "a.dcm", *words.split())


def test_a_file_of_spots_keeps_its_order_and_outlives_a_bad_row(tmp_path, command):
    (tmp_path / "a.dcm").write_bytes(dicom(chest().hu[NODULE[0]], -7))
    (tmp_path / "spots.csv").write_text("path,col,row,z_mm\nz.dcm,1,1,\na.dcm,126,255,-7\na.dcm,126,255,50\n")
    absent, nodule, astray = command("scan", "--spots", tmp_path / "spots.csv")["nodules"]
    assert ("cannot be opened" in absent["refused"], "no slice at z" in astray["refused"]) == (True, True)
    assert [nodule[key] for key in ("col", "row", "z_mm", "mass")] == [126, 255, -7, False]


@pytest.mark.slow
def test_the_command_waits_for_no_library_that_it_does_not_use(tmp_path):
    (tmp_path / "a.dcm").write_bytes(dicom(chest().hu[NODULE[0]]))
    words = [sys.executable, "-X", "importtime", "-m", "cancerdash", "scan", tmp_path / "a.dcm", "--json"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["nodules"][0]["row"] == pytest.approx(NODULE[1], abs=3)
    assert not {"streamlit", "sklearn", "SimpleITK", "highdicom"} & set(done.stderr.split())
