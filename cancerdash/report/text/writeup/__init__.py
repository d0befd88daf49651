"""What a paper says of a study: its cohort, its methods, the TRIPOD+AI list, and how to repeat it."""
