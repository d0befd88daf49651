"""Classifiers and survival models."""
