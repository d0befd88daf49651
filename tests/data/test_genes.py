"""Counts, probes, batches, and the clinical columns beside genes."""

import gzip
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash.data.checks.confounding import batch_columns
from cancerdash.data.formats.read import read_frame, read_table
from cancerdash.data.genes.names import gene_key, sample_names
from cancerdash.data.read import read
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.methods.prepare.counts import LogCPM
from cancerdash.methods.prepare.scale import Log
from cancerdash.model.model import Model
from tests.images import zipped

GENES = [f"ENSG{gene:011d}" for gene in range(150)]
SAMPLES = [f"S{sample:02d}" for sample in range(40)]
SHEET = pd.DataFrame({"sample": SAMPLES, "condition": ["tumor"] * 20 + ["normal"] * 20})


def counts(depths=1.0):
    """Genes by samples, with no difference between the classes but the one in `depths`."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(4, 1.5, (len(GENES), 1)) * depths * rng.uniform(0.9, 1.1, len(SAMPLES))
    return pd.DataFrame(rng.poisson(means * rng.gamma(20, 1 / 20, means.shape)), pd.Index(GENES, name="gene"), SAMPLES)


def source(name, content, **options):
    return Source(name, (content if isinstance(content, str) else content.to_csv(**options)).encode())


def sheet(frame=SHEET):
    return source("sheet.csv", frame, index=False)


def feature_counts(path):
    frame = counts().rename(columns=path.format).rename_axis("Geneid")
    notes = pd.DataFrame({"Chr": "1;1", "Start": "5;90", "End": "50;99", "Strand": "+;+", "Length": 55}, frame.index)
    return [source("counts.txt", "# Program:featureCounts\n" + pd.concat([notes, frame], axis=1).to_csv(sep="\t"))]


def a_file_a_sample(path, line, above="", below=""):
    texts = {
        path.format(sample): above + "".join(line.format(gene=gene, n=n) for gene, n in column.items()) + below
        for sample, column in counts().items()
    }
    return [
        zipped({name: gzip.compress(text.encode()) if name.endswith(".gz") else text for name, text in texts.items()})
    ]


STAR_TOP = "".join(f"N_{kind}\t9999\t9999\t9999\n" for kind in ("unmapped", "multimapping", "noFeature", "ambiguous"))
TOOLS = {
    "featureCounts": lambda: feature_counts("bam/{}.sorted.bam"),
    "featureCounts after STAR": lambda: feature_counts("/data/{}/Aligned.sortedByCoord.out.bam"),
    "HTSeq, merged": lambda: [source("all.csv", counts().to_csv() + "__no_feature" + ",99999" * 40)],
    "HTSeq": lambda: a_file_a_sample("GSM1_{}.txt.gz", "{gene}\t{n}\n", below="__no_feature\t9999\n__ambiguous\t9\n"),
    "STAR": lambda: a_file_a_sample("{}_ReadsPerGene.out.tab", "{gene}\t{n}\t1\t2\n", above=STAR_TOP),
    "Salmon": lambda: a_file_a_sample(
        "{}/quant.sf", "{gene}\t9\t8\t0.5\t{n}\n", "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    ),
    "genes named last": lambda: [source("all.csv", counts().assign(gene=GENES), index=False)],
    "two batches": lambda: [source("a.csv", counts().iloc[:, :25]), source("b.csv", counts().iloc[:, 25:])],
}


@pytest.mark.parametrize("tool", TOOLS)
def test_counts_are_read_as_each_tool_writes_them(tool):
    cohort = cancerdash.read(*TOOLS[tool](), sheet(SHEET[::-1]))
    assert (cohort.columns.names, cohort.columns.counts) == (tuple(GENES), True)
    np.testing.assert_array_equal(cohort.values, counts().T)
    assert [cohort.outcome.labels[y] for y in cohort.outcome.y] == list(SHEET["condition"])


def test_a_folder_or_a_tar_of_samples_reads_as_a_zip_does(tmp_path):
    zipfile.ZipFile(TOOLS["HTSeq"]()[0].open()).extractall(tmp_path / "raw")
    for samples in (tmp_path / "raw", shutil.make_archive(tmp_path / "GSE1_RAW", "gztar", tmp_path / "raw")):
        np.testing.assert_array_equal(cancerdash.read(samples, sheet()).values, counts().T)


def test_sample_names_keep_all_that_tells_them_apart():
    assert sample_names(["x/S10.bam", "x/S20.bam"]) == ["S10", "S20"]
    assert sample_names(["a/tumor/1.bam", "a/normal/1.bam"]) == ["tumor", "normal"]
    assert sample_names(["bam/S1.sorted.bam"]) == ["S1"]


def test_log_cpm_agrees_with_edger():
    # x <- outer(1:40, 1:6, function(g, s) floor((g^3 + 3 * ((7 * g * s) %% 23)) * (s + 1) / 4) * ((g * s) %% 11 != 0))
    # x[1, 2] <- 90000; cpm(calcNormFactors(DGEList(x)), log = TRUE)[c(1, 2, 40), ], with edgeR 3.40.2
    gene, sample = np.meshgrid(np.arange(1, 41), np.arange(1, 7))
    reads = (gene**3 + 3 * (7 * gene * sample % 23)) * (sample + 1) // 4 * (gene * sample % 11 != 0)
    reads[1, 0] = 90_000
    edger = [
        [5.205688, 17.506952, 6.673374, 4.786444, 5.899078, 6.528493],
        [6.328407, 5.245683, 6.695142, 5.933768, 4.271782, 6.398056],
        [16.600240, 16.600621, 16.600473, 16.601379, 16.601562, 16.599748],
    ]
    np.testing.assert_allclose(LogCPM(share=0).fit_transform(reads)[:, [0, 1, -1]].T, edger, atol=1e-6)


def test_a_new_sample_is_normalised_alone_whatever_its_depth_its_dominant_gene_or_its_gaps():
    reads = np.array(counts().T, float)
    reads[:, -1] = np.arange(40) == 0
    step = LogCPM().fit(reads[:30])
    assert len(GENES) - 1 not in step.positions
    new, common = reads[30:31], reads[30, step.positions] > 100
    expected = step.transform(reads[30:])[:1]
    np.testing.assert_array_equal(step.transform(new), expected)
    for changed in (new * 5, np.where(np.arange(150) == 0, 1e7, new), np.where(np.arange(150) < 30, np.nan, new)):
        np.testing.assert_allclose(
            step.transform(changed)[0, 30:][common[30:]], expected[0, 30:][common[30:]], atol=0.1
        )


def test_classes_that_differ_in_depth_alone_are_confounded_and_score_at_chance():
    cohort = cancerdash.read(source("counts.csv", counts(np.repeat([3, 1], 20))), sheet())
    (finding,) = (finding for finding in cohort.findings if finding.kind == "confounded")
    assert finding.caution
    assert "sequencing depth (AUC 1.00)" in finding.message
    study = cancerdash.run(cohort, cancerdash.Recipe(models="logistic", folds=5), workers=1)
    assert study.recipe.prepare[0] == "log-cpm"
    assert study.summary.overall["auc"].value < 0.75


@pytest.mark.parametrize(
    ("column", "values", "confounded"),
    [
        ("batch", ["A"] * 18 + ["B"] * 20 + ["A"] * 2, True),
        ("plate", np.repeat([7, 3, 5, 1], 10), True),
        ("scan_date", [f"2020-{1 + row // 4:02d}-15" for row in range(40)], True),
        ("batch", ["A", "B"] * 20, False),
    ],
)
def test_a_batch_that_tells_the_classes_apart_is_a_finding(column, values, confounded):
    cohort = cancerdash.read(
        source("counts.csv", counts()), sheet(SHEET.assign(**{column: values})), target="condition"
    )
    assert [finding.columns for finding in cohort.findings if finding.kind == "confounded"] == [(column,)] * confounded
    assert batch_columns(cohort) == (["batch"] if column == "batch" else [])


PROBES = pd.DataFrame(
    {"probe": ["p1", "p2", "p3", "p4", "p5"], **{name: np.arange(5) + 0.5 + n for n, name in enumerate(SAMPLES)}}
)
SYMBOLS = ["ESR1", "TP53", "ESR1", "", "HBA1 /// HBA2"]
ANNOTATIONS = {
    "plain": pd.DataFrame({"id": PROBES["probe"], "entrez": range(5), "symbol": SYMBOLS}).to_csv(index=False),
    "GEO": "^PLATFORM = GPL1\n#ID = probe\n!platform_table_begin\nID\tGene Title\tGene Symbol\n"
    + "".join(f'p{n}\t5" end\t{symbol}\n' for n, symbol in enumerate(SYMBOLS, 1))
    + "!platform_table_end\n",
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("form", ANNOTATIONS)
def test_probes_become_genes(form, named):
    files = [source("x.csv", PROBES, index=False), source("probes.txt", ANNOTATIONS[form])]
    table = read_table(files, Layout(annotation="probes.txt" if named else None))
    assert table.columns.names == ("sample", "ESR1", "TP53")
    assert table["ESR1"].tolist() == PROBES[SAMPLES].loc[[0, 2]].mean().tolist()
    assert {"probes", "repeated-genes"} <= {finding.kind for finding in table.findings}


def test_the_wrong_platform_is_refused():
    files = [source("x.csv", PROBES, index=False), source("probes.txt", "probe,symbol\nq1,A\nq2,B\n")]
    with pytest.raises(InputError, match="lists none of the probes"):
        read_table(files, Layout(annotation="probes.txt"))


def test_repeated_rows_of_counts_are_added_and_dates_are_announced():
    frame = counts().rename(index={GENES[1]: GENES[0], GENES[2]: "2-Sep", GENES[3]: "1-Mar", GENES[4]: "1-Mar"})
    table = read_table([source("x.csv", frame)])
    assert table[GENES[0]].tolist() == frame.iloc[:2].sum().tolist()
    assert table["1-Mar"].tolist() == frame.iloc[3].tolist()  # MARC1 and MARCH1 are two genes
    (dates,) = (finding for finding in table.findings if finding.kind == "gene-dates")
    assert {"2-Sep", "1-Mar"} <= set(dates.columns)
    assert gene_key("2-Sep") == gene_key("SEPTIN2") != gene_key("SEPT3")


def test_only_the_genes_of_a_second_cohort_are_kept_whatever_their_version():
    other = source("other.csv", counts().iloc[100:].rename(index="{}.7".format))
    cohort = cancerdash.read(
        source("x.csv", counts()), sheet(SHEET.assign(age=range(40, 120, 2))), other, shared_with=["other.csv"]
    )
    assert cohort.columns.names == (*GENES[100:], "age")


def test_clinical_columns_are_told_from_genes_and_left_alone():
    rng = np.random.default_rng(0)
    clinical = pd.DataFrame(
        {"npi": rng.uniform(2, 6, 40), "stage": ["I", "II"] * 20, "age": range(40, 80), "chemo": [0, 1] * 20}
    )
    genes = pd.DataFrame(rng.lognormal(size=(40, 150)), columns=GENES)
    mutations = pd.DataFrame({f"g{gene}_mut": ["0", "R175H"] * 20 for gene in range(25)})
    table = read_frame(pd.concat([clinical, genes, mutations], axis=1))
    assert (table.columns.clinical, table.columns.counts) == (set(clinical), False)
    for step in (Log(), LogCPM(min_count=0)):
        changed = step.fit(table.values, columns=table.columns).transform(table.values) != table.values
        assert changed.any(axis=0).tolist() == [name in GENES for name in table.columns.names]


@pytest.mark.parametrize("header", ["gene,S00", ",S00", "S00"])
def test_a_file_of_one_sample_is_predicted_as_its_column_of_the_matrix_is(header):
    matrix = source("counts.csv", counts())
    study = cancerdash.run(cancerdash.read(matrix, sheet()), cancerdash.Recipe(models="logistic", folds=2), workers=1)
    model = Model.of(study)
    alone = source("one.csv", f"{header}\n" + counts()["S00"].to_csv(header=False))
    assert model.predict(alone)[0].probabilities == pytest.approx(model.predict(matrix)[0].probabilities)


def test_a_model_that_kept_repeated_rows_apart_reads_new_files_in_that_way():
    matrix = source("counts.csv", counts().rename(index={GENES[1]: GENES[0]}))
    cohort, _ = read([matrix, sheet()], Roles(), Layout(repeated_genes="apart"))
    assert cohort.columns.names[:2] == (GENES[0], f"{GENES[0]} (2)")
    model = Model.of(cancerdash.run(cohort, cancerdash.Recipe(prepare="log", models="logistic", folds=2), workers=1))
    np.testing.assert_array_equal(model.intake.read([matrix]).values, cohort.values)
