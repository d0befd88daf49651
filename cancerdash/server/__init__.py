"""Serving the dashboard: who may come in, what they may fetch, and where their work is kept."""
