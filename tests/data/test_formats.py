import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

import cancerdash
from cancerdash.data import cells, source
from cancerdash.data.source import Source
from cancerdash.errors import InputError

SAMPLES, GENES = [f"S-{n}" for n in range(12)], [f"GENE{n}" for n in range(30)]
CLASSES = ["tumour", "normal", "normal"] * 4
MATRIX = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (30, 12)).round(2), GENES, SAMPLES)
LABELS = pd.DataFrame({"sample": SAMPLES, "group": CLASSES})


def rows(frame):
    return frame.to_csv(sep="\t", header=False, lineterminator="\n")


def line(*cells):
    return "\t".join(cells) + "\n"


def matlab(**variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


GCT = (
    "#1.2\n30\t12\n"
    + line("Name", "Description", *SAMPLES)
    + rows(MATRIX.set_index(pd.Index(["na"] * 30), append=True))
)
GEO = (
    line("!Series_title", '"A study"')
    + line("!Sample_characteristics_ch1", *(f'"tissue: {label}"' for label in CLASSES))
    + "!series_matrix_table_begin\n"
    + line('"ID_REF"', *SAMPLES)
    + rows(MATRIX)
    + "!series_matrix_table_end\n"
)
ARFF = "% a comment\n@RELATION r\n" + "".join(f"@attribute '{gene}' REAL\n" for gene in GENES)
ARFF += "@attribute kind {normal, tumour}\n@data\n"
ORANGE = line(*GENES, "kind") + line(*"c" * 30, "d") + line(*[""] * 30, "class")
BY_SAMPLE = MATRIX.T.assign(kind=CLASSES)
SPARSE = "".join(
    "{"
    + ", ".join([f"{n} {value}" for n, value in enumerate(MATRIX[sample])] + ["30 'tumour'"] * (kind == "tumour"))
    + "}\n"
    for sample, kind in zip(SAMPLES, CLASSES, strict=True)
)
FILES = {
    "classes as the header": [line("", *CLASSES) + rows(MATRIX)],
    "a last column of notes": [line("", *CLASSES, "note") + rows(MATRIX.assign(note=[f"on {g}" for g in GENES]))],
    "a row of classes": [line("id", *SAMPLES) + line("class", *CLASSES) + rows(MATRIX)],
    "labels by id, shuffled": [MATRIX.to_csv(), LABELS.sample(frac=1, random_state=0).to_csv(index=False)],
    "labels first, as R spells them": [LABELS.to_csv(index=False), MATRIX.to_csv().replace("S-", "S.")],
    "labels by order": [MATRIX.to_csv(), "\n".join(CLASSES)],
    "samples in rows": [MATRIX.T.to_csv(), LABELS[::-1].to_csv(index=False)],
    "gct": [GCT, "12 2 1\n# tumour normal\n" + "0 1 1 " * 4],
    "gct with named labels": [GCT, "12 2 1\n# normal tumour\n" + " ".join(CLASSES)],
    "gct 1.3": ["#1.3\n30\t12\t0\t1\n" + line("id", *SAMPLES) + line("class", *CLASSES) + rows(MATRIX)],
    "geo": [GEO],
    "arff": [ARFF + BY_SAMPLE.to_csv(header=False, index=False)],
    "sparse arff": [ARFF + SPARSE],
    "orange": [ORANGE + BY_SAMPLE.to_csv(sep="\t", header=False, index=False)],
    "matlab": [matlab(X=MATRIX.to_numpy(), genes=np.array(GENES, object), Y=np.array(CLASSES, object))],
}


def sources(contents):
    return [Source(f"file{n}", each.encode() if isinstance(each, str) else each) for n, each in enumerate(contents)]


@pytest.mark.parametrize("form", FILES)
def test_one_gene_matrix_in_every_form(form):
    cohort = cancerdash.read(*sources(FILES[form]))
    assert cohort.columns.names == tuple(GENES)
    np.testing.assert_array_equal(cohort.values, MATRIX.T)
    assert cohort.outcome.labels == ("normal", "tumour")
    assert [cohort.outcome.labels[y] for y in cohort.outcome.y] == CLASSES


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ([""], "it is empty"),
        (["\n ,, \n"], "it is empty"),
        (["a,b,class\n"], "a header but no rows"),
        (["a,b,class\n1,2,x\n3,4,y\n5,6"], "cut off"),
        (["a,b,class\n1,2,x\n3,4,\n56"], "cut off"),
        (["Dear colleague,\nhere it is, as promised.\nRegards\n"], "does not look like data"),
        (['a,b,class\n1,2,x\n3,"4,y\n5,6,x\n'], "line 3 has no end"),
        (["a,b,class\n1,2,x\n3,4,5,y\n5,6,x\n7,8,y\n"], "line 3 has 4 cells"),
        ([gzip.compress(GCT.encode())[:-40]], "cut off or damaged"),
        ([GCT[:-200]], "cut off"),
        ([GEO[:-200]], "cut off"),
        ([FILES["arff"][0][:-30]], "cut off"),
        ([FILES["matlab"][0][:400]], "not a whole MATLAB file"),
        ([b"%PDF-1.7"], "a PDF"),
        ([bytes(range(256)) * 4], "not text"),
        ([MATRIX.T.to_csv(), "\n".join(CLASSES[:-1])], "12 samples and “file1” has 11"),
        ([MATRIX.T.to_csv(), LABELS.to_csv(index=False).replace("S-", "T-")], "No id in “file1”"),
        ([MATRIX.to_csv(), LABELS.to_csv(index=False) + "S-0,normal\n"], "2 different rows for “S-0”"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(contents, cause):
    with pytest.raises(InputError, match=cause):
        cancerdash.read(*sources(contents))


def test_limits_on_bytes_cells_and_unpacked_size(monkeypatch):
    text = MATRIX.to_csv().encode()
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writing:
        writing.writestr("m.csv", text)
    monkeypatch.setattr(cells, "MOST_CELLS", 300)
    with pytest.raises(InputError, match="limit of 300 cells"):
        cancerdash.read(*sources([text]))
    monkeypatch.setattr(source, "MOST_BYTES", len(text) - 1)
    for data, cause in ((text, "is more"), (gzip.compress(text), "unpacks to"), (archive.getvalue(), "unpacks to")):
        with pytest.raises(InputError, match=cause):
            cancerdash.read(*sources([data]))


PUBLIC = [
    ("tables/wdbc.data", 569, 30, {"B": 357, "M": 212}),
    ("tables/wdbc_kaggle.csv", 569, 30, {"B": 357, "M": 212}),
    ("tables/wpbc.data", 198, 32, {"N": 151, "R": 47}),
    ("tables/gbsg.csv", 686, 8, {"0": 387, "1": 299}),
    ("tables/brcancer.dta", 686, 11, {"0": 387, "1": 299}),
    ("tables/rotterdam.csv", 2982, 14, {}),
    ("tables/cervical.csv", 858, 33, {"0": 803, "1": 55}),
    ("tables/coimbra.xlsx", 116, 9, {"1": 52, "2": 64}),
    ("tables/ljubljana.arff", 286, 9, {"no-recurrence-events": 201, "recurrence-events": 85}),
    ("tables/cbioportal_patients.txt", 841, 4, {}),
    ("tables/spss_sample.sav", 7, 4, {}),
    ("genes/breast_vantveer.csv.gz", 97, 24_481 - 293, {"no": 51, "yes": 46}),
    ("genes/lung_bhattacharjee.csv", 203, 1543, {"AD": 139, "COID": 20, "NL": 17, "SCLC": 6, "SQ": 21}),
    ("genes/golub.gct genes/golub.cls", 38, 7129, {"ALL": 27, "AML": 11}),
    ("genes/leukemia.arff", 72, 5147, {"ALL": 47, "AML": 25}),
    ("genes/srbct.tab", 83, 2308, {"BL": 11, "EWS": 29, "NB": 18, "RMS": 25}),
    ("genes/colon.mat", 62, 2000, {"-1": 40, "1": 22}),
]


@pytest.mark.parametrize(("files", "rows", "features", "classes"), PUBLIC)
def test_public_files_open_with_their_published_counts(shared, command, files, rows, features, classes):
    found = command("inspect", *(shared / "data" / file for file in files.split()))
    assert (found["rows"], found["features"]) == (rows, features)
    assert list(found["classes"].items()) == list(classes.items())  # the positive class is last


def test_a_geo_series_pairs_the_samples_of_a_patient(shared, command):
    found = command("inspect", shared / "data/genes/GSE14520-GPL571_series_matrix.txt.gz")
    assert (found["rows"], found["features"], found["patients"]) == (43, 22_268, 24)
    assert sorted(found["classes"].values()) == [1, 1, 19, 22]


def test_a_redcap_export_loses_its_names_phones_and_notes(shared):
    cohort = cancerdash.read(shared / "data/tables/redcap_longitudinal.csv")
    assert len(set(cohort.groups)) == 3
    assert not {"first_name", "last_name", "telephone_1", "email", "dob", "comments"} & set(cohort.columns.names)
    assert {"age", "bmi", "height"} <= set(cohort.columns.names)


@pytest.mark.parametrize("prefix", ["feature_", "gene ", "Probe", "Feature "])
@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("outcome", ["label", "sick"])
def test_columns_that_are_named_for_genes_are_not_turned(prefix, whole, outcome):
    values = np.random.default_rng(0).normal(5000, 900, (40, 8))
    frame = pd.DataFrame(values.round() if whole else values).add_prefix(prefix).assign(**{outcome: [0, 1] * 20})
    cohort = cancerdash.read(*sources([frame.to_csv(index=False)]), target=outcome)
    assert cohort.values.shape == (40, 8)


def test_columns_that_are_named_by_position_are_a_header():
    frame = pd.DataFrame(np.random.default_rng(0).integers(9, size=(40, 8))).assign(label=[0, 1] * 20)
    assert cancerdash.read(*sources([frame.to_csv(index=False)])).values.shape == (40, 8)


def test_sparse_matlab_labels_are_read_as_dense_ones_are():
    labels = np.arange(12)[:, None] % 2
    cohort = cancerdash.read(Source("genes.mat", matlab(X=csc_array(MATRIX.T.to_numpy()), Y=csc_array(labels))))
    assert cohort.values.shape == (12, 30)
    assert cohort.outcome.y.tolist() == labels.ravel().tolist()
