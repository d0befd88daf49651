"""A table on the Data screen."""

import streamlit as st

from cancerdash.ui.data import builder, opening, reading, roles
from cancerdash.ui.data.overview import explore
from cancerdash.ui.opened import Opened
from cancerdash.ui.widgets import elements


def controls(opened: Opened) -> None:
    roles.main_roles(opened)
    if opened.cohort and not (opened.used_roles.target or opened.used_roles.event) and opened.sources:
        opening.labels_chooser(opened)


def details(opened: Opened) -> None:
    with st.expander("Build the cohort: rows, columns and follow-up", key="builder"), elements.telling_errors():
        builder.builder(opened)
    with st.expander("Change columns, classes or how the file is read", key="columns"), elements.telling_errors():
        roles.more_roles(opened)
        if opened.sources:  # a stored study has its table, but no files to read again
            reading.column_types(opened)
            reading.file_options(opened)
    if opened.sources and reading.has_genes(opened):
        with st.expander("Probes, and a second cohort's genes", key="gene files"):
            reading.gene_files(opened)
    if opened.cohort and len(opened.cohort.columns):
        explore(opened)
