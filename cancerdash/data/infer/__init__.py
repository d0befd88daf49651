"""Working out what a table's columns are for."""
