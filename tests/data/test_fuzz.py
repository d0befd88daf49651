"""Any bytes give a result or an `InputError`. Set CANCERDASH_FUZZ to 100 for a run that many times as long."""

import gzip
import io
import os
from contextlib import suppress
from functools import cache

import numpy as np
import openpyxl
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cancerdash
from cancerdash.data.images.pictures import read_pictures
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from tests import ct_files, images
from tests.data.test_formats import BY_SAMPLE, FILES, GENES, LABELS, MATRIX, sources

pytestmark = pytest.mark.slow
LENGTH = int(os.environ.get("CANCERDASH_FUZZ", 1))
WORDS = [*",;\t\n\r\"'#{}?-. \0\\", "", "1", "1,5", "1e999", "NA", "nan", "class", "é", "@data", "9" * 30]
PIECES = st.sampled_from([word.encode() for word in WORDS])
# Most fall near either end, where a file describes itself.
PLACES = st.builds(lambda share, end: abs(end - (share / 10_000) ** 3), st.integers(0, 10_000), st.booleans())
CUTS = st.lists(st.tuples(PLACES, st.integers(0, 6) | st.integers(0, 3000), PIECES), max_size=4)
OVERWRITES = st.lists(
    st.builds(lambda at, piece: (at, len(piece), piece), PLACES, PIECES | st.binary(max_size=4)), max_size=4
)
HTSEQ = "".join(f"{gene}\t{40 * number}\n" for number, gene in enumerate(GENES)) + "__no_feature\t9\n"
BESIDE_GENES = [
    [HTSEQ, HTSEQ.replace("0\n", "1\n"), "sample,class\nfile0,a\nfile1,b\n"],
    [BY_SAMPLE[:6].to_csv(), BY_SAMPLE[6:].to_csv()],
    [
        "^PLATFORM = GPL1\nID\tGene Symbol\n" + "".join(f"{g}\t{g[:5]}\n" for g in GENES),
        LABELS.to_csv(),
        MATRIX.to_csv(),
    ],
    [MATRIX.to_csv(), "!Sample_title\tS-0\tS-1\n!series_matrix_table_begin\nID_REF\ta\tb\n!series_matrix_table_end\n"],
]


def mangled(data, edits):
    for place, length, piece in edits:
        at = int(place * len(data))
        data = data[:at] + piece + data[at + length :]
    return data


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


@cache
def tables():
    text = BY_SAMPLE.to_csv().encode()
    packed = [gzip.compress(text, mtime=0), images.zipped({"table.csv": text}).content]
    binary = map(written, (BY_SAMPLE.to_parquet, BY_SAMPLE.to_excel, BY_SAMPLE.to_stata))
    return [*FILES.values(), *BESIDE_GENES, *([each] for each in (*packed, *binary))]


@cache
def scans():
    hu = ct_files.chest().hu[14:17, ::4, ::4]
    slices = {f"{z}.dcm": ct_files.dicom(each, z, PixelSpacing=[3, 3]) for z, each in enumerate(hu)}
    (compressed := pydicom.dcmread(io.BytesIO(slices["0.dcm"]))).compress(pydicom.uid.JPEG2000Lossless)
    return [
        *(slices["0.dcm"], written(compressed.save_as), images.zipped(slices).content),
        *(ct_files.picture(ct_files.chest().hu[15, ::2, ::2], format=format) for format in ("PNG", "JPEG")),
        ct_files.nifti(hu.T, np.diag([-3, -3, 3, 1])),
    ]


@cache
def pictures():
    pixels = images.texture(0, 32)
    files = {f"a/1.{format}": images.encoded(pixels, format) for format in ("PNG", "JPEG", "TIFF", "BMP", "WEBP")}
    files["a/1.dcm"] = images.dicom(pixels, Modality="CT", RescaleIntercept=-1000, RescaleSlope=1)
    return [*files.items(), ("all.zip", images.zipped(files).content)]


@settings(max_examples=700 * LENGTH)
@given(st.data(), CUTS | OVERWRITES, st.sampled_from([0, -1]))
def test_a_mangled_table_gives_a_cohort_or_an_input_error(data, edits, which):
    files = sources(tables()[data.draw(st.integers(0, len(tables()) - 1))])
    files[which] = Source("table.dta", mangled(files[which].content, edits))
    with suppress(InputError):
        cohort = cancerdash.read(*files)
        assert cohort.values.shape == (len(cohort.outcome.y), len(cohort.columns))
        assert not np.isinf(cohort.values).any()


@settings(max_examples=300 * LENGTH)
@given(st.data(), CUTS | OVERWRITES)
def test_a_mangled_scan_gives_a_volume_or_an_input_error(data, edits):
    with suppress(InputError):
        volume = ct_files.opened(mangled(scans()[data.draw(st.integers(0, len(scans()) - 1))], edits))
        assert volume.hu.ndim == 3
        assert np.isfinite([*volume.z_mm, *volume.pixel_mm, volume.step_mm]).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300 * LENGTH)
@given(st.data(), CUTS | OVERWRITES)
def test_a_mangled_image_is_read_skipped_or_refused(data, edits):
    name, content = pictures()[data.draw(st.integers(0, len(pictures()) - 1))]
    with suppress(InputError):
        read = read_pictures([Source(name, mangled(content, edits))], (32, 32, 1))
        assert read.names or read.skipped
        assert read.values.shape == (len(read.names), 32, 32, 1)


def test_a_file_that_crashes_its_parser_is_refused_and_the_next_is_read():
    (whole,) = FILES["matlab"]
    with pytest.raises(InputError, match="not a whole MATLAB file"):
        cancerdash.read(Source("genes.mat", whole[:173] + b"\xff" * 4 + whole[177:]))
    assert len(cancerdash.read(Source("genes.mat", whole))) == 12


def test_a_compressed_slice_that_crashes_its_decoder_is_refused_or_skipped(shared):
    whole = (shared / "data/ct/single/syntax_JPEG2000.dcm").read_bytes()
    damaged = whole[:7470] + b"G" + whole[7471:]
    with pytest.raises(InputError, match="damaged or cannot be decoded"):
        ct_files.opened(damaged)
    read = read_pictures([Source("a.dcm", damaged), Source("b.dcm", whole)])
    assert (list(read.skipped), read.names) == (["a.dcm"], ("b.dcm",))


def test_a_workbook_with_a_stray_cell_in_its_far_corner_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    with pytest.raises(InputError, match="too large"):
        cancerdash.read(Source("stray.xlsx", written(book.save)))
