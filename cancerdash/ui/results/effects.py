"""Odds or hazard ratios."""

from cancerdash.ui.results import View
from cancerdash.ui.widgets import effects

VIEWS = [View(35, "Effects", effects.show, when=lambda study: len(study.cohort.columns))]
