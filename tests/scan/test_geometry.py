"""Research formats, and files that are wrong or silent about where their voxels lie."""

import io

import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile

from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.scan.formats.read import best_chest, series_in
from cancerdash.scan.volume import AS_STATED, Place
from tests.ct_files import chest, dicom, nifti, opened, picture, slices, sources


@pytest.fixture(scope="module")
def hu():
    return chest().hu[10:20, ::2, ::2]


def on_disk(path):
    return best_chest(series_in([Source(path.name, path)]))[1]


@pytest.mark.parametrize("name", ["a.mha", "a.mhd", "a.nrrd", "a.nhdr", "a.nii.gz"])
@pytest.mark.parametrize("compressed", [False, True])
def test_what_itk_writes_is_read_at_the_same_place(tmp_path, hu, name, compressed):
    image = SimpleITK.GetImageFromArray(np.ascontiguousarray(np.rot90(hu[::-1], axes=(1, 2))))
    image.SetSpacing((1.5, 1.4, 2.5))
    image.SetOrigin((10, -20, 30))
    image.SetDirection((0, -1, 0, 1, 0, 0, 0, 0, 1))
    SimpleITK.WriteImage(image, tmp_path / name, compressed)
    volume = on_disk(tmp_path / name)
    assert np.array_equal(volume.hu, hu)
    place = volume.place(col=40, row=90, z_mm=37.5)
    assert volume.to_patient(place) == pytest.approx(image.TransformIndexToPhysicalPoint((40, 90, 3)), abs=1e-3)
    assert (volume.sides_known, volume.questions) == (True, ())


def test_a_header_without_its_voxels_names_them(tmp_path, hu):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(hu), tmp_path / "a.mhd")
    with pytest.raises(InputError, match=r"together with “a\.raw”"):
        opened((tmp_path / "a.mhd").read_bytes())


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()


def test_a_tiff_stack_with_air_at_0_gives_hounsfield_units_and_imagejs_scale(hu):
    notes = {"spacing": 2.5, "unit": "mm", "axes": "ZYX"}
    volume = opened(tiff((hu[::-1] + 1024).astype("u2"), imagej=True, resolution=(1 / 1.6, 1 / 1.6), metadata=notes))
    assert np.array_equal(volume.hu, hu)
    assert (volume.step_mm, *volume.pixel_mm) == pytest.approx((2.5, 1.6, 1.6))
    assert [question.about for question in volume.questions] == ["sides"]


def test_numbered_tiffs_are_one_scan_and_an_8_bit_one_is_a_picture(hu):
    files = [Source(f"slice{5 + n}.tif", tiff(pixels)) for n, pixels in enumerate(hu[::-1])]
    assert np.array_equal(best_chest(series_in(files[::-1]))[1].hu, hu)
    assert opened(picture(chest().hu[15], format="TIFF")).is_picture


@pytest.mark.parametrize("store", [np.transpose, np.asarray, lambda hu: hu.transpose(1, 2, 0)[::-1, :, ::-1]])
def test_an_identity_affine_gives_no_sides_and_a_question_but_an_upright_chest(hu, store):
    file = nifti(store(hu), np.eye(4))
    volume = opened(file)
    assert (volume.sides_known, [question.about for question in volume.questions]) == (False, ["scale", "sides"])
    assert np.array_equal(volume.hu, hu)
    assert volume.pixel_mm == pytest.approx(1.6, rel=0.1)
    usual, mirrored = (opened(file, pixel_mm=1.6, slice_mm=2, **each.options) for each in volume.questions[1].answers)
    assert (usual.questions, usual.sides_known, usual.step_mm) == ((), True, 2)
    assert np.array_equal(mirrored.hu, usual.hu[:, :, ::-1])
    assert usual.stored(Place(3, 5, 7)) == volume.stored(Place(3, 5, 7))


@pytest.mark.parametrize(("qform", "asked"), [([1.6, -1.6, 2.5], ["sides"]), ([-1, -1, 2.5], ["scale"])])
def test_a_qform_that_contradicts_the_sform_is_a_question(hu, qform, asked):
    image = nibabel.Nifti1Image(hu[::-1].T, np.diag([-1.6, -1.6, 2.5, 1]))
    image.header.set_qform(np.diag([*qform, 1]), code=1)
    volume = opened(image.to_bytes())
    assert ([question.about for question in volume.questions], volume.sides_known) == (asked, asked != ["sides"])


def test_units_that_nifti_does_not_define_are_passed_over(hu):
    image = nibabel.Nifti1Image(hu.T, np.diag([1.5, 1.5, 2.5, 1]))
    image.header["xyzt_units"] = 130
    assert opened(image.to_bytes()).pixel_mm.tolist() == [1.5, 1.5]


def test_a_tilted_gantry_and_a_gap_keep_every_pixel_in_its_place(hu):
    down = [0, 0.96, -0.28]
    volume = opened(
        *(dicom(hu[0], z, ImageOrientationPatient=[1, 0, 0, *down], PixelSpacing=[2, 2]) for z in (0, 2, 4, 20))
    )
    point = volume.to_patient(Place(1, 50, 30))
    assert point == pytest.approx([60, 96, 4 - 28])
    assert volume.from_patient(point) == pytest.approx([1, 50, 30])
    assert volume.covers(np.array([[0.5, 9, 9], [1.5, 9, 9], [4, 9, 9]])).tolist() == [False, True, False]
    assert (volume.reformatted(1, 100) == -1024).all(axis=1).tolist() == [False, *[True] * 7, *[False] * 3]


def test_dicom_without_a_rescale_may_have_air_at_0(hu):
    assert np.array_equal(opened(dicom(hu[0], RescaleIntercept=None, **WIDE)).hu[0], hu[0])


def test_padding_is_air(hu):
    padded = hu[0].copy()
    padded[:9, :9] = 3000
    assert (
        opened(dicom(padded, PixelSpacing=[1.6, 1.6], PixelPaddingValue=(3000 + 1024) * 2)).hu[0, :9, :9].max() == -1024
    )


WIDE = {"PixelSpacing": [1.6, 1.6]}


@pytest.mark.parametrize("offset", [0, -1.1])
@pytest.mark.parametrize("second", [{"AcquisitionNumber": 2}, {"number": 11}])
def test_overlapping_acquisitions_are_two_series(hu, second, offset):
    first = WIDE | {"AcquisitionNumber": 1}
    found = series_in(sources(*slices(hu, **first), *slices(hu + 9, offset, **first | second)))
    assert np.array_equal([series.load(AS_STATED).hu for series in found], [hu, hu + 9])


def test_acquisitions_that_follow_one_another_are_one_series(hu):
    files = [*slices(hu[:6], AcquisitionNumber=1, **WIDE), *slices(hu[5:], -12.5, AcquisitionNumber=2, **WIDE)]
    assert np.array_equal(opened(*files).hu, hu)


def test_two_patients_are_kept_apart_and_said(hu):
    found = series_in(sources(*slices(hu, PatientID="Ann", **WIDE), *slices(hu[:4], PatientID="Bob", **WIDE)))
    assert [series.label[:19] for series in found] == ["Patient 1, Series 1", "Patient 2, Series 1"]
    assert "2 different patients" in best_chest(found)[1].cautions[0]


def test_damaged_files_are_counted(hu):
    files = slices(hu, **WIDE)
    files[0], files[4], files[9] = files[0][:400], files[4][:-5000], b"\0" * 1000
    volume = opened(*files)
    assert (len(volume.hu), "3 damaged files" in volume.cautions[0]) == (7, True)


def test_slices_at_one_position_are_refused_but_one_file_twice_is_not(hu):
    with pytest.raises(InputError, match="same position"):
        opened(*slices(hu, step=0, **WIDE))
    assert len(opened(*2 * slices(hu[:1], **WIDE)).hu) == 1


@pytest.mark.parametrize(
    "tags",
    [{"SeriesDescription": said} for said in ("MIP_AX", "AxMIP 10mm", "lung-mip8")]
    + [{"ImageType": ["DERIVED", "SECONDARY", "MIP"]}],
)
def test_a_projection_is_not_scored_as_a_slice(hu, tags):
    with pytest.raises(InputError, match="projection"):
        opened(dicom(hu[0], **WIDE, **tags))


def test_a_picture_whose_chest_wall_is_cut_still_shows_a_chest():
    hu = chest().hu[15].copy()
    hu[220:223, :120] = -1350  # a pointer drawn on it
    assert opened(picture(hu[:, 50:-50])).pixel_mm == pytest.approx(0.8, rel=0.1)
