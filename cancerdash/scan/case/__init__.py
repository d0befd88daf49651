"""From nodules to a decision: the clinician's answers, the earlier scan, the guideline, and the files to leave with."""
