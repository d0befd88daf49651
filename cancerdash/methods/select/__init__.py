"""Steps that choose among the features."""
