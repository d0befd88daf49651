"""The work of one fold: its plan, its features, and fitting and scoring its models."""
