"""A table as people save it gives the same cohort as a clean one."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cancerdash
from cancerdash.data.formats.delimited import cells_of
from cancerdash.data.read import table_of
from cancerdash.data.source import Source
from cancerdash.errors import InputError

ROWS = 24


def clinic(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "patient_id": [f"{7 * row:04d}" for row in range(ROWS)],
            "age": rng.integers(40, 60, ROWS),
            "Größe, mm": rng.normal(20, 5, ROWS).round(1),
            "platelets": rng.integers(900, 4500, ROWS),
            "change": rng.normal(0, 2, ROWS).round(3),
            "site": rng.permutation(["São Paulo", "Zürich; Nord", 'St "Mary"'] * (ROWS // 3)),
            "diagnosis": rng.permutation(["benign", "malignant"] * (ROWS // 2)),
        }
    )
    frame.loc[rng.choice(ROWS, 3), "Größe, mm"] = np.nan
    return frame


def assert_same(cohort, frame):
    features = frame.drop(columns=["patient_id", "diagnosis"])
    assert cohort.columns.names == tuple(features)
    assert cohort.ids == tuple(frame["patient_id"])
    assert [cohort.outcome.labels[y] for y in cohort.outcome.y] == list(frame["diagnosis"])
    assert cohort.outcome.labels[1] == "malignant"
    assert [cohort.columns.levels["site"][int(code)] for code in cohort.values[:, -1]] == list(frame["site"])
    np.testing.assert_array_equal(cohort.values[:, :-1], features.drop(columns="site").to_numpy(float))


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("__MACOSX/._clinic.csv", b"litter")
        archive.writestr("export/clinic.csv", data)
    return file.getvalue()


@pytest.mark.slow
@settings(max_examples=300)
@given(
    seed=st.integers(0, 50),
    delimiter=st.sampled_from(",;\t|"),
    decimal_comma=st.booleans(),
    thousands=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    missing=st.sampled_from(["", "NA", "n/a", "?", "-", "NULL", "#N/A", ".", "[Not Available]", "NaN", "None"]),
    titles=st.lists(st.sampled_from([["Biopsies 2024"], ["Exported", "3 May"], [], ["# a, b, c"]]), max_size=3),
    footer=st.sampled_from([[], [[]], [["Source: the clinic"]], [["Total", "1200"]]]),
    padded=st.booleans(),
    margin=st.booleans(),
    untidy=st.booleans(),
    pack=st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress, zipped]),
)
def test_any_dialect_reads_back(
    seed,
    delimiter,
    decimal_comma,
    thousands,
    encoding,
    line_end,
    quoting,
    missing,
    titles,
    footer,
    padded,
    margin,
    untidy,
    pack,
):
    frame = clinic(seed)

    def spelled(cell):
        if isinstance(cell, str):
            return cell
        text = f"{cell:,}" if thousands else str(cell)
        return missing if np.isnan(cell) else text.translate(str.maketrans(".,", ",.")) if decimal_comma else text

    body = [[spelled(cell) for cell in row] for row in frame.itertuples(index=False)]
    if untidy:
        body[0][-1], body[1][1] = body[0][-1].upper() + " ", f" {body[1][1]} "
        body.insert(5, [])
    rows = [*titles, list(frame), *body, *footer]
    rows = [row + [""] * (len(frame.columns) + 1 - len(row)) for row in rows] if padded else rows
    rows = [["", *row] for row in rows] if margin else rows
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=line_end, quoting=quoting).writerows(rows)
    assert_same(cancerdash.read(Source("clinic.csv", pack(text.getvalue().encode(encoding)))), frame)


@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize(
    ("titles", "name"),
    [
        (["# a, b, c"], "size, mm"),
        (["# a, b"] * 3 + ["# a, b, c"], "size, mm"),
        (["Biopsies, Berlin"], "size"),
        (["Biopsies, Berlin", "Friday, 3 May"], "size"),
    ],
)
def test_commas_in_a_title_do_not_turn_decimal_commas_into_separators(delimiter, titles, name):
    rows = [f"{row},5{delimiter}{40 + row % 7}{delimiter}{'ab'[row % 2]}" for row in range(12)]
    text = "\n".join([*titles, delimiter.join([name, "age", "class"]), *rows])
    cohort = cancerdash.read(Source("t.csv", text.encode()))
    assert cohort.columns.names == (name, "age")
    assert cohort.values[:, 0].tolist() == [row + 0.5 for row in range(12)]


def test_a_mark_in_every_row_but_the_header_is_no_separator():
    rows = [f"{row}.5,{'xyz'[row % 3]};w,{'ab'[row % 2]}" for row in range(12)]
    cohort = cancerdash.read(Source("t.csv", "\n".join(["size,drugs,class", *rows]).encode()))
    assert cohort.columns.names == ("size", "drugs")


def test_a_workbook_gives_its_largest_sheet_or_the_one_chosen(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "clinic.xlsx", engine="openpyxl") as book:
        clinic(1)[:20].to_excel(book, sheet_name="Pilot", index=False)
        clinic(0).to_excel(book, sheet_name="Study", index=False, startrow=2, startcol=1)
        book.sheets["Study"]["A1"] = "Biopsies"
    assert_same(cancerdash.read(path), clinic(0))
    assert_same(cancerdash.read(path, sheet="Pilot"), clinic(1)[:20])
    with pytest.raises(InputError, match="Choose from Pilot and Study"):
        cancerdash.read(path, sheet="Other")


def test_typed_formats_and_a_data_frame_read_back(tmp_path):
    import pyreadstat

    frame = clinic(0).rename(columns={"Größe, mm": "size"})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=118)
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    for data in (frame, *sorted(tmp_path.glob("a.*"))):
        assert_same(cancerdash.read(data), frame)


def column(cells, delimiter=";", **options):
    lines = [f"x{delimiter}class", *(f"{cell}{delimiter}{'ab'[row % 2]}" for row, cell in enumerate(cells))]
    return cancerdash.read(Source("t.csv", "\n".join(lines).encode()), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12%", "7.5%", "3%", "4%"], [12, 7.5, 3, 4]),
        (["12 mm", "7,5 mm", "3mm", "4"], [12, 7.5, 3, 4]),
        (["1 200,5", "1\u00a0300", "−2", "1e3"], [1200.5, 1300, -2, 1000]),
        (["(1.5)", "2.5-", "３", "+4"], [-1.5, -2.5, 3, 4]),
        (["1.200", "0,5", "1,234", "12.345,6"], [1200, 0.5, 1.234, 12345.6]),
        (["1,200", "0.5", "1.234", "12,345.6"], [1200, 0.5, 1.234, 12345.6]),
    ],
)
def test_numbers_are_read_however_they_are_spelled(cells, values):
    assert column(cells).values[:, 0].tolist() == values


def test_a_few_words_among_numbers_are_announced_and_the_column_stays_numeric():
    cohort = column(["<0.5", "1.1", "2.2", "haemolysed", "3.3", "4.4", "5.5", "6.6", ">100"])
    np.testing.assert_array_equal(cohort.values[:, 0], [0.5, 1.1, 2.2, np.nan, 3.3, 4.4, 5.5, 6.6, 100])
    (finding,) = (finding for finding in cohort.findings if finding.kind == "text-in-numbers")
    assert "<0.5" in finding.message
    assert "haemolysed" in finding.message


@pytest.mark.parametrize(
    "levels", [("1", "2", "3a", "3b"), ("20-50", "<=20", ">50"), ("+", "-"), ("chemo", "none"), ("1.png", "2.png")]
)
def test_categories_that_resemble_numbers_or_gaps_stay_categories(levels):
    assert column([level for level in levels for _ in range(4)]).columns.levels == {"x": levels}


@pytest.mark.parametrize(("mark", "other"), [",.", ".,"])
def test_a_mark_that_could_mean_either_is_asked_about(mark, other):
    cells = [f"1{mark}200", "950", f"2{mark}750", "800"]
    with pytest.raises(InputError, match=rf"“x”, 1\{mark}200 may be a decimal or a number of thousands"):
        column(cells)
    assert column(cells, decimal=other).values[:, 0].tolist() == [1200, 950, 2750, 800]
    assert column(cells, decimal=mark).values[:, 0].tolist() == [1.2, 950, 2.75, 800]


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b" "class"\n"1" 1.5 2 "x"\n"2" 2.5 3 "y"\n"3" 3.5 5 "x"\n"4" 4.5 7 "y"\n',  # R's write.table
        "sep=;\na;b;class\n1,5;2;x\n2,5;3;y\n3,5;5;x\n4,5;7;y",
        "a,b,class\nmm,kg,\n1.5,2,x\n2.5,3,y\n3.5,5,x\n4.5,7,y\n",
        "a,b,class\n1.5,2,x\n2.5,3,y\na,b,class\n3.5,5,x\n4.5,7,y\n",
        "a,b,class\n-,-,\n1.5,2,x\n2.5,3,y\n3.5,5,x\n4.5,7,y\n",
        "#a,b,class\n1.5,2,x\n2.5,3,y\n3.5,5,x\n4.5,7,y\n",
    ],
)
def test_headers_of_other_shapes(text):
    cohort = cancerdash.read(Source("t.txt", text.encode()))
    values = cohort.values[:, [cohort.columns.position["a"], cohort.columns.position["b"]]]
    assert values.T.tolist() == [[1.5, 2.5, 3.5, 4.5], [2, 3, 5, 7]]
    assert cohort.outcome.counts()["classes"] == {"x": 2, "y": 2}
    assert not cohort.flow


@pytest.mark.parametrize(
    ("body", "first_column"),
    [("1,2\n,\n\n3,4\n,\n", [1, np.nan, 3, np.nan]), (",\n", [np.nan]), ("1,2\n" + ",\n" * 50, [1])],
)
def test_rows_of_empty_cells_can_be_put_back_in_their_places(body, first_column):
    table = table_of([Source("t.csv", f",\na,b\n{body}".encode())])
    np.testing.assert_array_equal(table.with_blanks()["a"], first_column)


def test_one_patients_negative_result_is_not_a_gap():
    assert table_of([Source("t.csv", b"age,er\n50,-\n")]).texts("er") == ["-"]


SPELLINGS = [
    "1",
    "-2.5",
    "007",
    "1.234",
    "1,5",
    "1e3",
    "1.2e3",
    "0.123",
    "NA",
    "",
    " 4",
    "x",
    "12345678901234567",
    '"a;b"',
]


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(SPELLINGS), min_size=1, max_size=4), min_size=2, max_size=4), st.integers(0, 2)
)
def test_a_long_table_gives_the_cells_that_its_short_parts_give(columns, short_rows):
    lines = [";".join(own[row % len(own)] for own in columns) + ";1" for row in range(600)]
    lines[300 : 300 + short_rows] = ["9"] * short_rows
    whole = cells_of(lines, ";")
    parts = [cells_of(lines[start : start + 200], ";") for start in range(0, 600, 200)]
    assert [whole[row].texts() for row in range(600)] == [part[row].texts() for part in parts for row in range(200)]
    np.testing.assert_array_equal(whole.kinds.clip(max=0), np.vstack([part.kinds for part in parts]).clip(max=0))
