"""Reading each format of table."""
