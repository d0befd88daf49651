"""Moved to `cancerdash.study.effects`."""

from cancerdash.study.effects import Effects

__all__ = ["Effects"]
