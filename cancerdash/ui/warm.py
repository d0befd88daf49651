"""Importing this loads what the screens will need."""

from cancerdash.report.charts.style import figure, guide
from cancerdash.ui import results
from cancerdash.ui.data import overview  # noqa: F401
from cancerdash.ui.widgets import live, studies  # noqa: F401

results.views()
figure([guide([0], [0], "")]).to_json()
