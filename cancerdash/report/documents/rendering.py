"""Filling the templates. A page is one HTML file that fetches nothing, and in which users' text stays text."""

from base64 import b64encode
from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from pandas import DataFrame

from cancerdash import __version__
from cancerdash.model.predict import NOTICE
from cancerdash.report.documents.sheets import csv_bytes


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"notice": NOTICE, "version": __version__, "today": date.today}
    templates.filters["csv"] = lambda rows: _as_address("text/csv", csv_bytes(DataFrame(rows)))
    templates.filters["web_page"] = lambda page: _as_address("text/html", page.encode())
    return templates


def _as_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
