"""The next step for a patient's nodules, by a published guideline."""

from cancerdash.scan.case.guidelines.bts import BTS
from cancerdash.scan.case.guidelines.fleischner import FLEISCHNER
from cancerdash.scan.case.guidelines.lung_rads import LUNG_RADS

GUIDELINES = {"fleischner": FLEISCHNER, "lung-rads": LUNG_RADS, "bts": BTS}
