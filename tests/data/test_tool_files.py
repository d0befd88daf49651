"""The files of GEO, WEKA, Orange and GSEA, read as those programs read them; and files that are stacked."""

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash.data.formats.read import read_table
from cancerdash.data.roles import Layout
from cancerdash.data.source import Source
from cancerdash.errors import InputError


def read(*texts, **layout):
    return read_table([Source(f"f{n}.txt", text.encode()) for n, text in enumerate(texts)], Layout(**layout))


def series(*sample_lines, genes="g1\t1.5\t2.5\ng2\t3.5\t4.5\n"):
    table = f'!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n{genes}!series_matrix_table_end\n'
    return "\n".join(['!Series_title\t"x"', *(f"!Sample_{line}" for line in sample_lines), table])


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        (
            ["characteristics_ch1\ttissue: tumor\ttissue: normal", "characteristics_ch2\ttissue: pool\ttissue: tumor"],
            {"tissue": ["tumor", "normal"], "tissue (channel 2)": ["pool", "tumor"]},
        ),
        (
            ["characteristics_ch1\ttumor\tnormal", "characteristics_ch1\tfemale\tmale"],
            {"characteristics": ["tumor", "normal"], "characteristics (2)": ["female", "male"]},
        ),
        (["characteristics_ch1\tsample: P0\tsample: P1"], {"sample": ["GSM1", "GSM2"], "sample (2)": ["P0", "P1"]}),
        (
            ["characteristics_ch1\tage: 50\tsex: F", 'characteristics_ch1\t""\tage: 61'],
            {"age": ["50", "61"], "sex": ["", "F"]},
        ),
    ],
)
def test_a_geo_series_has_a_column_for_each_channel_and_line(lines, columns):
    table = read(series(*lines))
    assert {name: table.texts(name) for name in columns} == columns
    assert table["g2"].tolist() == [3.5, 4.5]


def test_a_series_without_values_is_the_sample_sheet_of_a_count_file():
    sheet = series("title\tLiver, s1\tLiver, s0", "characteristics_ch1\ttissue: tumor\ttissue: normal", genes="")
    counts = "gene,s0,s1\n" + "".join(f"G{gene},{gene},{2 * gene}\n" for gene in range(150))
    table = read(counts, sheet)
    assert (table.texts("tissue"), table["G7"].tolist()) == (["normal", "tumor"], [7, 14])
    with pytest.raises(InputError, match="supplementary file"):
        read(sheet)


@pytest.mark.parametrize("opening", ["^DATABASE = GeoMiame\n^SERIES = GSE1", "^DATASET = GDS1", "^SAMPLE = GSM1"])
def test_a_soft_file_is_refused_by_name(opening):
    with pytest.raises(InputError, match=r"GEO SOFT file\. Give the series matrix"):
        read(opening + "\n!Series_title = x\nID_REF\tVALUE\na\t1\nb\t2\n")


@pytest.mark.parametrize(
    "data",
    [
        "1.5,'50% or more',yes % checked\n2.5,few,no\n",
        "1.5 '50% or more' yes\n2.5\tfew  no {2}\n",
        "1.5, '50% or more' yes\n2.5 few, no\n",
    ],
)
def test_arff_rows_are_read_as_weka_reads_them(data):
    header = "@relation r\n@attribute a real % mm\n@attribute b {few,'50% or more'}\n@attribute class {yes,no} % it\n"
    table = read(f"{header}@data\n{data}")
    assert [table.texts(name) for name in table.columns.names] == [
        ["1.5", "2.5"],
        ["50% or more", "few"],
        ["yes", "no"],
    ]


@pytest.mark.parametrize("mark", ["\t", ","])
@pytest.mark.parametrize(
    "header", ["C#a,D#b,i#c,cD#grp", "a,b,c,grp\ncontinuous,d,c,yes no\n,,meta,class", "a,b,c,grp\n,d,,\n,,i,class"]
)
def test_oranges_flags_are_followed(header, mark):
    text = f"{header}\n0.5,1,7,yes\n~,2,8,no\n2.5,1,9,~\n3.5,2,6,no\n4.5,1,2,yes\n".replace(",", mark)
    cohort = cancerdash.read(Source("t.txt", text.encode()))
    assert (cohort.columns.names, dict(cohort.columns.levels)) == (("a", "b"), {"b": ("1", "2")})
    assert cohort.outcome.counts()["classes"] == {"no": 2, "yes": 2}
    np.testing.assert_array_equal(cohort.values[:, 0], [0.5, np.nan, 3.5, 4.5])


def test_cls_labels_are_asked_about_only_where_the_conventions_differ():
    assert read("3 2 1\n# tumor normal\n0 1 1\n").questions == ()
    swapped = "3 2 1\n# tumor normal\n1 0 0\n"
    (question,) = read(swapped).questions
    answered = [read(swapped, **answer.options) for answer in question.answers]
    assert [table.texts("class") for table in answered] == [["tumor", "normal", "normal"], ["normal", "tumor", "tumor"]]
    assert not any(table.questions for table in answered)


def test_the_original_wisconsin_file_is_known_without_a_header():
    rng = np.random.default_rng(0)
    rows = [[1_000_000 + 37 * (row % 35), *rng.integers(1, 11, 9), 4 if row % 5 == 0 else 2] for row in range(40)]
    found = cancerdash.read(Source("x.data", "\n".join(",".join(map(str, row)) for row in rows).encode())).describe()
    assert (found["features"], found["patients"], found["classes"]) == (9, 35, {"benign": 32, "malignant": 8})


def test_the_published_wisconsin_file_has_its_published_counts(shared, command):
    found = command("inspect", shared / "cases/breast-cancer-wisconsin.data")
    assert (found["rows"], found["features"], found["patients"], found["classes"]["malignant"]) == (699, 9, 645, 241)


def site(first_id, rows=8, **more):
    columns = {
        "id": range(first_id, first_id + rows),
        "age": range(50, 50 + 2 * rows, 2),
        "class": ["a", "b"] * (rows // 2),
    }
    return pd.DataFrame(columns | more)


def test_files_with_the_same_columns_are_stacked_with_the_file_as_the_site():
    north = site(1, stage=[1, 2] * 4, size=range(8))
    south = site(101, stage=["2", "3a"] * 4).rename(columns={"age": "Age"}).iloc[:, ::-1]
    table = read(north.to_csv(index=False), south.to_csv(index=False))
    assert table.texts("file") == ["f0"] * 8 + ["f1"] * 8
    assert table.texts("stage") == ["1", "2"] * 4 + ["2", "3a"] * 4
    assert table["age"].tolist() == [*north["age"], *south["Age"]]
    assert np.isnan(table["size"]).tolist() == [False] * 8 + [True] * 8
    assert (table.hints.drop, table.questions) == (("file",), ())


def test_ids_that_two_files_share_are_asked_about():
    files = [site(1).to_csv(index=False), site(5, age=range(8)).to_csv(index=False)]
    (question,) = read(*files).questions
    assert [len(set(read(*files, **answer.options).texts("id"))) for answer in question.answers] == [12, 16]


def test_a_stacked_column_has_one_type_and_one_unit():
    table = read(site(1).to_csv(index=False), site(101, 2, age=["about 40", 41]).to_csv(index=False))
    np.testing.assert_array_equal(table["age"][-3:], [64, np.nan, 41])
    with pytest.raises(InputError, match="“size” is in cm"):
        read(site(1, size="12 mm").to_csv(index=False), site(101, size="2 cm").to_csv(index=False))
