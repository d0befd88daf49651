"""The controls for how files are read: types, codes for gaps, sheets, probes and a second cohort."""

from typing import Any

import streamlit as st

from cancerdash.data.genes.matrix import gene_mask
from cancerdash.data.source import Source
from cancerdash.ui.data.roles import offered
from cancerdash.ui.opened import Opened, change_layout, change_sources
from cancerdash.ui.widgets import fields, upload

AS_SHOWN = "As the file shows"


def _choice(opened: Opened, label: str, option: str, choices: dict[Any, str]) -> None:
    shown = {AS_SHOWN: None} | {text: value for value, text in choices.items()}
    value = choices.get(getattr(opened.layout, option), AS_SHOWN)
    fields.bound(st.selectbox, label, value, lambda text: change_layout(**{option: shown[text]}), options=list(shown))


def file_options(opened: Opened) -> None:
    """Those that may be needed before the file can be read at all."""
    sheets = opened.table.sheets if opened.is_read else ()
    with st.container(horizontal=True):
        if len(sheets) > 1:
            fields.bound(
                st.selectbox, "Sheet", sheets[0], lambda name: change_layout(sheet=name), options=sorted(sheets)
            )
        _choice(opened, "Decimal mark", "decimal", {".": "Point (1,234.5)", ",": "Comma (1.234,5)"})
        _choice(opened, "Features are in", "genes_in", {"columns": "Columns", "rows": "Rows"})
        if opened.is_read and "ReadsPerGene" in opened.table.name:
            _choice(opened, "STAR's counts", "strand", {"forward": "Forward strand", "reverse": "Reverse strand"})


def column_types(opened: Opened) -> None:
    table, layout = opened.table, opened.layout
    names = sorted(table.columns.names, key=lambda name: name not in table.columns.clinical)

    def declare(option: str, opposite: str, chosen: list[str]) -> None:
        others = tuple(name for name in getattr(layout, opposite) if name not in chosen)
        change_layout(**{option: tuple(chosen), opposite: others})

    left, right = st.columns(2)
    with left:
        fields.bound(
            st.multiselect,
            "Read as categories",
            layout.categorical,
            lambda chosen: declare("categorical", "numeric", chosen),
            help="For numbers that are codes, such as a histology or a site.",
            select_all=False,
            **offered([name for name in names if name not in table.columns.levels]),
        )
    with right:
        fields.bound(
            st.multiselect,
            "Read as numbers",
            layout.numeric,
            lambda chosen: declare("numeric", "categorical", chosen),
            help="Every number in these is taken as it stands, and any text counts as missing.",
            select_all=False,
            **offered(names),
        )
    with (
        st.form("missing code", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.selectbox("In this column", index=None, **offered(names))
        code = st.text_input("This value means missing", placeholder="999").strip()
        if st.form_submit_button("Add the code") and name and code:
            change_layout(missing=tuple(dict.fromkeys([*layout.missing, f"{table.find(name)}={code}"])))
            st.rerun()
    if layout.missing:
        fields.bound(
            st.multiselect,
            "Codes for a gap",
            layout.missing,
            lambda kept: change_layout(missing=tuple(kept)),
            options=[],
        )


def has_genes(opened: Opened) -> bool:
    return bool(gene_mask(opened.table).any())


def gene_files(opened: Opened) -> None:
    """The further files of a gene matrix. They join the sources, and the layout names them."""
    layout = opened.layout

    def besides(names: tuple[str | None, ...]) -> list[Source]:
        return [source for source in opened.sources if source.name not in names]

    def annotate(files: list[Source]) -> None:
        change_sources([*besides((layout.annotation,)), *files[:1]], annotation=files[0].name if files else None)

    def share(files: list[Source]) -> None:
        # Its files may well be named as the first cohort's are.
        renamed = [Source(f"second cohort/{file.name}", file.content) for file in files]
        change_sources([*besides(layout.shared_with), *renamed], shared_with=tuple(file.name for file in renamed))

    left, right = st.columns(2)
    with left:
        about = "A table of probes and gene symbols, or a GEO platform file."
        upload.handing_over("Turn probes into genes", "annotation", annotate, help=about)
        if layout.annotation and st.button("Go back to probes", icon=":material/undo:"):
            annotate([])
            st.rerun()
    with right:
        about = "Its matrix, its annotation or a list of its genes. Only the names are read."
        upload.handing_over("Keep only the genes that a second cohort has", "second cohort", share, help=about)
        if layout.shared_with and st.button("Go back to all genes", icon=":material/undo:"):
            share([])
            st.rerun()
