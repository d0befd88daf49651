"""An outside cohort, read in a model's own terms: its classes, its event and its unit of time."""
