"""Tables that only one paper has."""

import numpy as np

from cancerdash.methods.diagnostics import Grid
from cancerdash.papers.paper import Paper
from cancerdash.papers.runs import Runs
from cancerdash.papers.switches import accuracy_by_split
from cancerdash.words import count

MOST_GENES = 10


def tables(paper: Paper, runs: Runs) -> list[Grid]:
    return [make(paper, runs) for make, applies in ((_genes, paper.genes), (_each_run, paper.runs)) if applies]


def _genes(paper: Paper, runs: Runs) -> Grid:
    study = runs.leak_free
    shares, on_all_rows = study.chosen(), runs.switched[frozenset({"all-rows"})].cohort.columns.names
    names = dict.fromkeys([*paper.genes, *on_all_rows[:MOST_GENES], *list(shares)[: MOST_GENES // 2]])
    absent = [gene for gene in paper.genes if gene not in study.cohort.columns.position]
    note = (
        f"The {count(len(study.folds), 'fold')} chose {count(len(shares), 'different gene')} between them. "
        "A gene that few folds agree on owes its place to which patients were at hand."
    )
    return Grid(
        title="The genes",
        note=note + " This file does not name its genes as the paper does." * bool(absent),
        header=["Gene", "The paper's", "Chosen here on all rows", "Folds that chose it"],
        rows=[
            [name, _yes(name in paper.genes), _yes(name in on_all_rows), round(shares.get(name, 0) * len(study.folds))]
            for name in names
        ],
    )


def _yes(holds: bool) -> str:
    return "yes" if holds else "–"


def _each_run(paper: Paper, runs: Runs) -> Grid:
    study = runs.as_published
    training, test = accuracy_by_split(study, study.best)
    columns = np.c_[paper.runs, test, training, accuracy_by_split(runs.switched[frozenset()], study.best)[1]]
    rows = {str(number): row for number, row in enumerate(columns, 1)}
    return Grid(
        title=f"The {len(columns)} runs",
        note=f"Accuracy in each. As published, {count(len(study.cohort.columns), 'feature')} were chosen once, on all "
        "rows. Our runs have splits of their own, so compare the columns and not the rows.",
        header=["Run", "Reported, test", "As published, test", "As published, training", "Chosen inside the run, test"],
        rows=[
            [name, *(f"{value:.1%}" for value in row)]
            for name, row in ({"Mean": columns.mean(axis=0), "Best": columns.max(axis=0)} | rows).items()
        ],
    )
