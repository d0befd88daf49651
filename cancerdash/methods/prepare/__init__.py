"""Steps that put columns on a better scale."""
