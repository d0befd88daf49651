"""Results as files to print and pass on."""
