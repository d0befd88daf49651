"""The data in a visitor's draft: their files, and what they have said about them."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cancerdash.data.cohort import Cohort
from cancerdash.data.contents import Contents, contents_of
from cancerdash.data.infer.candidates import Candidates, candidates
from cancerdash.data.infer.target import with_outcome
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.samples import samples
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer
from cancerdash.report.charts.cohort import Exploration
from cancerdash.ui import draft
from cancerdash.words import listing


@dataclass(eq=False)
class Opened:
    """Files, and what the user has said about them. Each change makes a new one, so nothing derived goes stale."""

    sources: Sequence[Source]
    layout: Layout = field(default_factory=Layout)
    roles: Roles = field(default_factory=Roles)
    credit: str = ""
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # of its widgets

    @cached_property
    def contents(self) -> Contents:
        return contents_of(self.sources, self.layout)

    @property
    def table(self) -> Table:
        return self.contents.table

    @cached_property
    def result(self) -> tuple[Cohort, Roles]:
        return self.contents.cohort(self.roles)

    @cached_property
    def candidates(self) -> Candidates:
        return candidates(self.table)

    @property
    def title(self) -> str:
        given = [source.name for source in self.sources if source.name not in self.layout.shared_with]
        return listing(given or [self.table.name], most=3)

    @property
    def used_roles(self) -> Roles:
        """The roles as inferred or, where they give no cohort, as far as they are known, so that they can be mended."""
        if self.cohort:
            return self.cohort.roles
        with suppress(InputError):
            return with_outcome(self.table, self.roles)
        return self.roles

    def inferred(self, name: str) -> Any:
        """What the outcome reports of itself, such as its `positive` class or its `unit`."""
        return self.cohort.outcome.counts().get(name) if self.cohort else None

    @property
    def is_read(self) -> bool:
        return "contents" in vars(self)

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
        _change(before, before.layout, before.roles.changed(**fields))


def change_layout(**fields: Any) -> None:
    if before := opened():
        _change(before, before.layout.changed(**fields), before.roles)


def change_sources(sources: Sequence[Source], **fields: Any) -> None:
    """Read other files, with these changes to the layout and with the roles as they are."""
    if before := opened():
        put(Opened(sources, before.layout.changed(**fields), before.roles, before.credit))


def answer(chosen: Answer) -> None:
    if before := opened():
        _change(before, before.layout.answered(chosen), before.roles.answered(chosen))


def start_again() -> None:
    """Forget all that was said about the files, and the further files that it named."""
    if before := opened():
        further = (before.layout.annotation, *before.layout.shared_with)
        if own := [source for source in before.sources if source.name not in further]:
            open_files(own, credit=before.credit)


def _change(before: Opened, layout: Layout, roles: Roles) -> None:
    after = put(Opened(before.sources, layout, roles, before.credit))
    if layout == before.layout:  # the files need not be read again
        vars(after).update({name: vars(before)[name] for name in ("contents", "candidates") if name in vars(before)})
