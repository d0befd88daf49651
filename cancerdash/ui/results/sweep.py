"""The curve of a study that varies one thing."""

from cancerdash.ui.results import View
from cancerdash.ui.widgets import sweep

VIEWS = [View(5, "Sweep", sweep.finished, lambda study: study.recipe.vary)]
