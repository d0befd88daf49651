"""A decision tree in the manner of C5.0, after Quinlan (1993, 1996) and Kuhn and Johnson (2013, chapter 14)."""
