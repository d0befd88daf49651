"""Reading images, their classes and their patients."""

import gzip
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import cancerdash
from cancerdash.data.images import files, holds_images, pictures, read_pictures
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from tests.images import dicom, encoded, pngs, texture, zipped

GREY = texture(0)


def _palette():
    image = Image.fromarray(255 - GREY).convert("P")
    image.putpalette([255 - shade for shade in range(256) for _ in "rgb"])
    return encoded(image)


def _turned():
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown a quarter turn clockwise
    return encoded(np.rot90(GREY), "JPEG", quality=100, exif=exif)


def _hounsfield():
    stored = (GREY / 255 * 1400 + 24).round().astype(np.uint16)
    return dicom(stored, Modality="CT", RescaleIntercept=-1024, RescaleSlope=1)


SAVED_AS = {
    "plain.png": lambda: encoded(GREY),
    "16-bit.png": lambda: encoded(GREY.astype(np.uint16) * 257),
    "12-bit.tif": lambda: encoded(GREY.astype(np.uint16) * 16, "TIFF"),
    "big-endian.tif": lambda: encoded((GREY.astype(np.uint16) * 257).astype(">u2"), "TIFF"),
    "float.tiff": lambda: encoded(GREY.astype(np.float32) / 255, "TIFF"),
    "alpha.png": lambda: encoded(Image.fromarray(GREY).convert("RGBA")),
    "grey-alpha.png": lambda: encoded(Image.fromarray(GREY).convert("LA")),
    "palette.png": _palette,
    "cmyk.jpg": lambda: encoded(Image.fromarray(GREY).convert("CMYK"), "JPEG", quality=100),
    "turned.JPG": _turned,
    "really-a-png.jpg": lambda: encoded(GREY),
    "ct.dcm": _hounsfield,
    "1.2.840.99": lambda: dicom(255 - GREY, PhotometricInterpretation="MONOCHROME1"),
}


def kinds(cohort):
    return {finding.kind for finding in cohort.findings}


def classes(cohort):
    return cohort.describe()["classes"]


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_picture_reads_the_same_however_it_was_saved(name):
    read = read_pictures([Source(name, SAVED_AS[name]())])
    assert read.values.shape == (1, 64, 64, 1)
    np.testing.assert_allclose(read.values[0, ..., 0].astype(int), GREY, atol=2)


def test_what_is_transparent_is_black_and_colour_is_kept():
    pixels = np.full((40, 40, 4), (200, 30, 90, 255), np.uint8)
    pixels[:20, :, 3] = 0
    (image,) = read_pictures([Source("a.png", encoded(pixels))]).values
    assert image[[0, -1], 0].tolist() == [[0, 0, 0], [200, 30, 90]]


def test_litter_is_ignored_and_broken_images_are_listed():
    good = pngs(["set/a/1.png", "set/a/2.png", "set/b/1.png"])
    bad = {"set/b/cut.png": good["set/a/1.png"][:200], "set/b/empty.jpg": b""}
    litter = {"__MACOSX/set/a/._1.png": b"x", "set/.DS_Store": b"x", "set/a/Thumbs.db": b"x", "README.txt": b"Hello"}
    cohort = cancerdash.read(zipped(good | bad | litter))
    assert classes(cohort) == {"a": 2, "b": 1}
    assert np.array_equal(cohort.values[cohort.ids.index("set/b/1.png"), ..., 0], texture(2))
    assert next(f for f in cohort.findings if f.kind == "unreadable-images").columns == tuple(bad)


@pytest.mark.parametrize(
    ("paths", "expected", "patients"),
    [
        (["train/cyst_T2/1", "train/ok/1", "test/cyst/1", "valid/OK/1"], {"cyst": 2, "OK": 2}, 4),
        (["train/cyst/1", "train/cyst_big/1", "test/cyst/1"], {"cyst": 2, "cyst_big": 1}, 3),
        (["a/train/1", "a/test/1", "b/train/1"], {"a": 2, "b": 1}, 3),
        ([f"{'ab'[p % 2]}/p{p}/{n}" for p in range(6) for n in (1, 2)], {"a": 6, "b": 6}, 6),
        ([f"all/p{p}/{c}/1" for p in range(6) for c in "ab"], {"a": 6, "b": 6}, 6),
        (["x\\a\\1", "x\\b\\1", "cover"], {"a": 1, "b": 1}, 2),
    ],
)
def test_folders_give_classes_and_patients(paths, expected, patients):
    cohort = cancerdash.read(zipped(pngs(f"{path}.png" for path in paths)))
    assert (classes(cohort), cohort.describe()["patients"]) == (expected, patients)


def test_a_folder_and_several_zips_read_as_one_zip_does(tmp_path):
    content = pngs(["a/1.png", "a/2.png", "b/1.png"])
    for path, data in content.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(data)
    (tmp_path / "a" / "back").symlink_to(tmp_path)
    each = [zipped({p[2:]: data for p, data in content.items() if p[0] == name}, f"{name}.zip") for name in "ab"]
    assert len({cancerdash.read(*data).fingerprint for data in ([zipped(content)], [tmp_path], each)}) == 1


@pytest.mark.parametrize("spelling", ["{}.png", "{}", "C:\\scans\\{}.PNG"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_a_table_gives_classes_and_patients_by_file_name(spelling, separator):
    loose = [Source(name, data) for name, data in pngs(f"s{n}.png" for n in range(5)).items()]
    rows = [(spelling.format(f"s{n}"), "benign" if n < 2 else "malignant", f"P{n // 2}") for n in (3, 0, 2, 1, 9)]
    text = "\n".join(map(separator.join, [("File", "Label", "Patient ID"), *rows]))
    cohort = cancerdash.read(*loose, Source("labels.csv.gz", gzip.compress(text.encode())))
    assert cohort.ids == ("s0.png", "s1.png", "s2.png", "s3.png")
    assert (cohort.outcome.y.tolist(), cohort.groups.tolist()) == ([0, 0, 1, 1], [0, 0, 1, 1])
    assert {"missing-outcome", "missing-images", "repeated-patients"} <= kinds(cohort)


@pytest.mark.parametrize("header", ["image", "file"])
def test_images_that_are_named_by_padded_numbers_find_their_rows(header):
    content = pngs(["001.png", "002.png"]) | {"key.csv": f"{header},grade\n002.png,high\n001.png,low\n"}
    cohort = cancerdash.read(zipped(content))
    assert [cohort.outcome.labels[number] for number in cohort.outcome.y] == ["low", "high"]


def test_a_table_inside_the_zip_is_used_too():
    content = pngs(["images/1.png", "images/2.png"]) | {"key.csv": "image,grade\n2,high\n1,low\n"}
    cohort = cancerdash.read(zipped(content))
    assert [cohort.outcome.labels[number] for number in cohort.outcome.y] == ["low", "high"]


@pytest.mark.parametrize(
    ("table", "message"), [("file,class\n1.png,a\n", "not clear which row"), ("file,class\nz.png,a\n", "No column")]
)
def test_a_table_that_does_not_fit_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        cancerdash.read(zipped(pngs(["x/1.png", "y/1.png"])), Source("key.csv", table.encode()))


@pytest.mark.parametrize("anonymised", [False, True])
def test_dicom_files_of_one_patient_stay_together_and_the_id_is_not_kept(anonymised):
    def tags(n):
        own = {"PatientID": f"SECRET{n // 3}", "StudyInstanceUID": f"1.2.{n}"}
        return {"PatientID": "SECRET", "StudyInstanceUID": f"1.2.{n // 3}"} if anonymised else own

    cohort = cancerdash.read(zipped({f"{'ab'[n // 6]}/IM{n:02}": dicom(texture(n), **tags(n)) for n in range(12)}))
    assert cohort.groups.tolist() == [n // 3 for n in range(12)]
    assert "SECRET" not in str(cohort.describe())


def test_images_without_classes_can_be_inspected_but_not_trained_on(tmp_path, command, refusal):
    (tmp_path / "one.png").write_bytes(encoded(GREY))
    assert command("inspect", tmp_path / "one.png")["rows"] == 1
    assert "folder of its own" in refusal("train", tmp_path / "one.png")


def test_no_entry_of_a_zip_is_written_anywhere(tmp_path, monkeypatch):
    (inner := tmp_path / "deep" / "inner").mkdir(parents=True)
    monkeypatch.chdir(inner)
    assert len(cancerdash.read(zipped(pngs(["../a/1.png", f"{tmp_path}/b/1.png", "../../b/2.png"])))) >= 2
    assert not list(tmp_path.rglob("*.png"))


def test_too_many_files_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", 2)
    with pytest.raises(InputError, match="more files than the limit of 2"):
        cancerdash.read(zipped(pngs(["a/1.png", "a/2.png", "b/1.png"])))


@pytest.mark.parametrize(("size", "message"), [(3_000_000_000, "limit of 4 GB"), (600_000_000, "limit of 500 MB")])
def test_a_zip_that_unpacks_too_far_is_refused_from_its_index(size, message):
    data = bytearray(zipped(pngs(["a/1.png", "b/1.png"])).content)
    for entry in (data.index(b"PK\x01\x02"), data.rindex(b"PK\x01\x02")):
        struct.pack_into("<I", data, entry + 24, size)
    with pytest.raises(InputError, match=message):
        cancerdash.read(Source("big.zip", bytes(data)))


def test_an_image_of_too_many_pixels_is_refused_from_its_header():
    header = encoded(Image.new("1", (8_000, 8_000)))[:100]
    with pytest.raises(InputError, match="50 million pixels"):
        cancerdash.read(Source("huge.png", header))


def test_many_images_are_held_smaller_and_that_is_said(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_STACK_BYTES", 2 * 50 * 50)
    cohort = cancerdash.read(zipped(pngs(["a/1.png", "b/1.png"])))
    assert cohort.values.shape == (2, 48, 48, 1)
    assert "shrunk" in kinds(cohort)


def test_a_table_is_not_taken_for_images():
    assert not holds_images([Source("wdbc.data", b"1,2\n"), zipped({"a.csv": "1,2\n"})])
    assert not holds_images([zipped({"[Content_Types].xml": "", "xl/media/logo.png": encoded(GREY)}, "book.xlsx")])


@pytest.mark.slow
def test_work_on_a_table_loads_neither_torch_nor_pillow():
    code = (
        "import sys, cancerdash as c; cohort = c.read('wdbc'); assert 'PIL' not in sys.modules; "
        "c.run(cohort, c.Recipe(models='logistic', folds=2), workers=1); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_two_levels_of_folders_that_could_each_be_the_classes_are_asked_about():
    paths = [
        f"set/{kind}/{phase}/{n}.png"
        for kind in ("benign", "malignant", "normal")
        for phase in ("plain", "contrast")
        for n in range(2)
    ]
    source = zipped(pngs(paths))
    (question,) = cancerdash.read(source).questions
    assert (question.option, question.blocking) == ("class_level", True)
    answered = [cancerdash.read(source, **answer.options) for answer in question.answers]
    assert [set(cohort.outcome.labels) for cohort in answered] == [
        {"benign", "malignant", "normal"},
        {"plain", "contrast"},
    ]
    assert not any(cohort.questions for cohort in answered)
    assert answered[0].column("folder level 2").columns.levels == {"folder level 2": ("contrast", "plain")}
    with pytest.raises(InputError, match="no level 3"):
        cancerdash.read(source, class_level=3)
