import gzip
import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.scan.formats.read import series_in
from cancerdash.scan.formats.spots import listed_spots
from cancerdash.scan.volume import AS_STATED
from tests.ct_files import NODULE, chest, dataset, dicom, nifti, opened, picture, sources


@pytest.fixture(scope="module")
def hu():
    return chest().hu[13:18]


def test_slices_are_ordered_by_position_and_rescaled(hu):
    volume = opened(*(dicom(hu[n], -2.5 * n, InstanceNumber=n % 2) for n in (3, 0, 4, 1, 2)))
    assert np.array_equal(volume.hu, hu)
    assert (volume.z_mm.tolist(), volume.cautions) == ([0, -2.5, -5, -7.5, -10], ())


@pytest.mark.parametrize(
    ("orientation", "store"),
    [
        ([-1, 0, 0, 0, 1, 0], np.fliplr),  # feet first
        ([-1, 0, 0, 0, -1, 0], lambda image: image[::-1, ::-1]),  # prone
        ([0, 1, 0, -1, 0, 0], np.rot90),  # on one side
        ([0, -1, 0, 1, 0, 0], lambda image: np.rot90(image, -1)),
    ],
)
def test_any_orientation_is_shown_alike_and_addressed_as_stored(hu, orientation, store):
    upright = hu[2, 20:-20]
    volume = opened(dicom(store(upright), ImageOrientationPatient=orientation))
    assert np.array_equal(volume.hu[0], upright)
    place = volume.place(col=100, row=250)
    assert volume.hu[place] == store(upright)[250, 100]
    assert volume.stored(place) == (100, 250, 0)
    assert volume.to_patient(place) == pytest.approx(0.8 * np.array([100, 250]) @ np.reshape(orientation, (2, 3)))


def test_gaps_repeats_and_thick_slices_are_told(hu):
    files = [dicom(hu[0], z, SliceThickness=5) for z in (0, 5, 5, 10, 25)]
    repeated, missing, thick = opened(*files).cautions
    assert ("1 slice" in repeated, "gap of 15 mm" in missing, "thick (5 mm)" in thick) == (True, True, True)


def test_enhanced_frames_take_their_geometry_from_functional_groups(hu):
    shared = dataset(
        PixelMeasuresSequence=[dataset(PixelSpacing=[0.7, 0.9], SliceThickness=2)],
        PixelValueTransformationSequence=[dataset(RescaleSlope=0.5, RescaleIntercept=-1024)],
    )
    frames = [dataset(PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, 2 * n])]) for n in range(5)]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": frames}
    volume = opened(dicom(hu, PixelSpacing=None, RescaleSlope=None, RescaleIntercept=None, **groups))
    assert np.array_equal(volume.hu, hu[::-1])
    assert volume.pixel_mm.tolist() == [0.7, 0.9]


def test_the_thin_sharp_series_comes_first_and_scouts_and_reports_are_passed_over(hu):
    def series(number, **tags):
        return [dicom(hu[n], 2 * n, SeriesInstanceUID=f"1.{number}", SeriesNumber=number, **tags) for n in range(2)]

    files = [
        *series(1, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"]),
        *series(2, SliceThickness=5, ConvolutionKernel="LUNG"),
        *series(3, SliceThickness=1, ConvolutionKernel="B30f"),
        *series(4, SliceThickness=1, ConvolutionKernel="B70f"),
        *series(5, SliceThickness=1, ConvolutionKernel="B70f", SeriesDescription="Lung MIP"),
        *series(6, Modality="SR"),
    ]
    found = series_in(sources(*files, b"Read me"))
    assert [each.label.split(":")[0] for each in found] == ["Series 4", "Series 3", "Series 2", "Series 5"]


def test_a_series_without_lungs_gives_way_to_one_with_them(hu):
    solid = np.where(ndimage.binary_fill_holes(hu[0] > -400), 30, -1000)
    volume = opened(dicom(solid, SliceThickness=1, SeriesInstanceUID="1.9"), dicom(hu[0]))
    assert np.array_equal(volume.hu[0], hu[0])


def test_a_field_of_view_that_cuts_the_chest_wall_still_shows_lung(hu):
    lungs = opened(dicom(hu[2, 100:350, 100:350])).lungs(0)
    assert lungs.distances_mm()[lungs.cells_of(np.subtract(NODULE[1:], 100))] == 0


@pytest.mark.parametrize("field", [np.s_[:, :], np.s_[30:330, 74:374]], ids=["wide", "narrow"])
def test_a_blanket_is_not_lung_where_the_room_is_as_dark_as_the_padding(hu, field):
    room = ~ndimage.binary_fill_holes(hu[2] > -400)
    covered = np.where(room, -1024, hu[2])
    covered[30:68, 100:350] = -880
    lungs = opened(dicom(covered[field])).lungs(0)
    is_lung = lungs.mask[lungs.cells_of(np.indices(room[field].shape).T)]
    assert not is_lung[ndimage.binary_erosion(room[field], iterations=3)].any()
    assert is_lung[~room[field] & (covered[field] < -700)].mean() > 0.95


def test_nifti_gives_the_same_volume(hu):
    stored = hu[::-1, ::-1, ::-1].T  # towards the right, the front and the head
    volume = opened(gzip.compress(nifti(stored, np.diag([0.8, 0.8, 2.5, 1])), 1))
    assert np.array_equal(volume.hu, hu)
    assert volume.hu[volume.place(col=300, row=200, z_mm=7.5)] == stored[300, 200, 3]


@pytest.mark.parametrize(("window", "format"), [((-1350, 150), "PNG"), ((-1000, 400), "JPEG"), ((-1024, 1500), "PNG")])
def test_a_picture_gets_an_estimated_scale_and_densities(hu, window, format):
    volume = opened(picture(hu[2], window, format))
    assert volume.pixel_mm == pytest.approx(0.8, rel=0.1)
    assert np.abs(volume.hu[0] - np.minimum(hu[2], 150))[120:330, 90:360].mean() < 35
    assert "less sure" in volume.cautions[0]
    assert opened(picture(hu[2]), pixel_mm=0.5).pixel_mm.tolist() == [0.5, 0.5]


def photograph(channels):
    blobs = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(256, 256, channels)), (12, 12, 0))
    file = io.BytesIO()
    Image.fromarray(np.interp(blobs, (-0.05, 0.05), (0, 255)).astype(np.uint8).squeeze()).save(file, "JPEG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda hu: photograph(3), "photograph"),
        (lambda hu: photograph(1), "does not look like"),
        (lambda hu: picture(hu[0] * 0), "does not look like"),
        (lambda hu: picture(hu[0], (-160, 240)), "lung window"),
        (lambda hu: picture(hu[0])[:2000], "cut off"),
        (lambda hu: dicom(hu[0])[:-5000], "damaged"),
        (lambda hu: dicom(hu[0], PixelSpacing=None), "no pixel spacing"),
        (lambda hu: dicom(hu[0], ImageOrientationPatient=[0, 1, 0, 0, 0, -1]), "sagittal"),
        (lambda hu: nifti((hu.T + 1024) // 8, np.eye(4)), "Hounsfield"),
        (lambda hu: nifti(hu.T, np.eye(4))[:-5000], "cut off"),
        (lambda hu: b"", "not a CT scan"),
    ],
)
def test_what_cannot_be_assessed_is_refused_with_its_reason(hu, make, reason):
    with pytest.raises(InputError, match=reason):
        opened(make(hu))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("coronal", "not axial but coronal"),
        ("enhanced_multiframe_head", "No lungs"),
        ("head", "No lungs"),
        ("mammography_test_card", "a mammogram"),
        ("mri", "an MRI"),
        ("no_pixels_rtstruct", "no pixel data"),
        ("no_preamble", "No lungs"),
        ("syntax_JPEGProcess1", "No lungs"),
        ("syntax_JPEGProcess2_4", "12-bit JPEG"),
    ],
)
def test_public_files_are_refused_for_the_right_reason(shared, refusal, name, reason):
    assert reason in refusal("scan", shared / f"data/ct/single/{name}.dcm")


def test_lossless_syntaxes_give_the_same_pixels(shared):
    def pixels(name):
        return series_in([Source(name, shared / f"data/ct/single/syntax_{name}.dcm")])[0].load(AS_STATED).hu

    names = ["BigEndianExplicit", "DeflatedExplicitVRLittleEndian", "JPEG2000LosslessOnly", "JPEGLSLossless"]
    for name in [*names, "JPEGProcess14", "JPEGProcess14SV1", "LittleEndianImplicit", "RLELossless"]:
        assert np.array_equal(pixels(name), pixels("LittleEndianExplicit")), name


@pytest.mark.parametrize(
    "paths",
    ["1004.dcm 7.dcm 7.dcm", "001 001 002", "7 8 9", "1a 2a 3a", "a.zip A.zip b.zip", "a.nii b.nii mean.nii", "1.2.3"],
)
def test_the_paths_in_a_file_of_spots_are_read_as_they_are_written(tmp_path, paths):
    rows = [f"{path},{number},20,-1.5" for number, path in enumerate(paths.split())]
    (tmp_path / "spots.csv").write_text("\n".join(["path,col,row,z_mm", *rows]))
    assert listed_spots(tmp_path / "spots.csv") == [(path, col, 20, -1.5) for col, path in enumerate(paths.split())]


@pytest.mark.parametrize("rows", ["a,1,2,-123.375\na,1,2,-120", "a;1,5;2;-123,375\na;1;2;-120"])
def test_a_height_with_three_decimals_is_not_taken_for_thousands(tmp_path, rows):
    (tmp_path / "spots.csv").write_text(rows[1].join(["path", "col", "row", "z_mm\n"]) + rows)
    assert [spot.z_mm for spot in listed_spots(tmp_path / "spots.csv")] == [-123.375, -120]
