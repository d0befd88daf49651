"""The data in a visitor's draft: their files, and what they have said about them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cancerdash.data.checks.tables import cohort_of
from cancerdash.data.cohort import Cohort
from cancerdash.data.formats.read import read_table
from cancerdash.data.images import holds_images
from cancerdash.data.images.album import Album, read_album
from cancerdash.data.images.checks import cohort_of_album
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.samples import samples
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.report.charts.cohort import Exploration
from cancerdash.ui import draft


@dataclass(eq=False)
class Opened:
    """Files, and what the user has said about them. Each change makes a new one, so nothing derived goes stale."""

    sources: Sequence[Source]
    layout: Layout = field(default_factory=Layout)
    roles: Roles = field(default_factory=Roles)
    credit: str = ""
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # of its widgets

    @cached_property
    def album(self) -> Album | None:
        """The images, or None where the files are a table."""
        return read_album(self.sources, self.layout) if holds_images(self.sources) else None

    @cached_property
    def table(self) -> Table:
        return self.album.table if self.album else read_table(self.sources, self.layout)

    @cached_property
    def result(self) -> tuple[Cohort, Roles]:
        table = self.table
        return cohort_of_album(self.album, self.roles) if self.album else cohort_of(table, self.roles)

    @property
    def is_read(self) -> bool:
        return "table" in vars(self)

    @property
    def cohort(self) -> Cohort | None:
        """The cohort, if `result` has given one."""
        return self.result[0] if "result" in vars(self) else None

    @cached_property
    def exploration(self) -> Exploration:
        return Exploration(self.result[0])


@dataclass
class Slot:
    opened: Opened | None = None


def opened() -> Opened | None:
    return draft.part(Slot).opened


def put(new: Opened) -> Opened:
    draft.part(Slot).opened = new
    return new


def open_files(sources: Sequence[Source], **more: Any) -> Opened:
    return put(Opened(sources, **more))


def open_sample(name: str) -> Opened:
    return open_files([samples()[name].source()], credit=samples()[name].credit)


def change_roles(**fields: Any) -> None:
    if before := opened():
        after = Opened(before.sources, before.layout, before.roles.changed(**fields), before.credit)
        if before.is_read:
            after.album, after.table = before.album, before.table
        put(after)


def change_layout(**fields: Any) -> None:
    if before := opened():
        put(Opened(before.sources, before.layout.model_copy(update=fields), before.roles, before.credit))
