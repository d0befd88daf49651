"""What is particular to tables of genes: their names, their probes, and the clinical columns beside them."""
