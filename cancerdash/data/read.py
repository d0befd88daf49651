"""From what the user names or uploads to a Cohort."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from cancerdash.data.checks.tables import cohort_of
from cancerdash.data.cohort import Cohort
from cancerdash.data.contents import contents_of
from cancerdash.data.downloads import DOWNLOADS
from cancerdash.data.formats.read import read_frame, read_table
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.samples import samples
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.words import listing

Data = str | PathLike[str] | Source | Any  # a path, a sample's name, an upload or a pandas DataFrame


def sources_of(data: Iterable[Data]) -> list[Source]:
    sources = []
    for each in data:
        if isinstance(each, Source):
            sources.append(each)
        elif (path := Path(each)).is_file() or (path.is_dir() and each not in samples()):
            sources.append(Source(path.resolve().name if path.is_dir() else path.name, path))
        elif each in samples():
            sources.append(samples()[str(each)].source())
        elif each in DOWNLOADS:
            sources.append(DOWNLOADS[str(each)].source())
        else:
            raise InputError(f"There is no file “{each}”. Check the path, or name a sample: {listing(samples())}.")
    return sources


def table_of(data: Sequence[Data], layout: Layout | None = None) -> Table:
    if len(data) == 1 and hasattr(data[0], "dtypes"):
        return read_frame(data[0], layout or Layout())
    return read_table(sources_of(data), layout)


def read(data: Sequence[Data], roles: Roles, layout: Layout) -> tuple[Cohort, Roles]:
    """The cohort, and the roles that were used."""
    if len(data) == 1 and hasattr(data[0], "dtypes"):
        return cohort_of(read_frame(data[0], layout), roles)
    return contents_of(sources_of(data), layout).cohort(roles)
