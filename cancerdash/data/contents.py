"""The reading side of each Input: what files hold before their columns have roles, and how it becomes a Cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from cancerdash.data.checks.tables import cohort_of
from cancerdash.data.cohort import Cohort
from cancerdash.data.formats.read import read_table
from cancerdash.data.images import Pictures, holds_images
from cancerdash.data.images.album import Album, read_album
from cancerdash.data.inputs import TableInput
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import Source
from cancerdash.data.table import Table


class Contents(Protocol):
    @property
    def table(self) -> Table:
        """The columns that can be given roles."""

    def cohort(self, roles: Roles) -> tuple[Cohort, Roles]:
        """The cohort, and the roles that were used."""


@dataclass(frozen=True)
class TableContents:
    table: Table

    def cohort(self, roles: Roles) -> tuple[Cohort, Roles]:
        return cohort_of(self.table, roles)


@dataclass(frozen=True)
class ImageContents:
    album: Album

    @property
    def table(self) -> Table:
        return self.album.table

    def cohort(self, roles: Roles) -> tuple[Cohort, Roles]:
        from cancerdash.data.images.checks import cohort_of_album

        return cohort_of_album(self.album, roles)


def contents_of(sources: Sequence[Source], layout: Layout) -> Contents:
    if holds_images(sources):
        return ImageContents(read_album(sources, layout))
    return TableContents(read_table(sources, layout))


def contents_again(cohort: Cohort, table: Table) -> Contents:
    """Of a cohort whose files are gone. `table` has its features, if it has any, and its other columns."""
    if isinstance(cohort.input, TableInput):
        return TableContents(table)
    from cancerdash.data.images.decode import Facts

    facts = (Facts(cohort.values.shape[2], cohort.values.shape[1], ""),) * len(cohort)
    return ImageContents(Album(Pictures(cohort.values, cohort.ids, {}, facts), table))
