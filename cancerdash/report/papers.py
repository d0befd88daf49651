from cancerdash.report.charts.papers import dots  # noqa: F401
from cancerdash.report.text.papers import *  # noqa: F403
