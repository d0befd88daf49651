"""What is predicted: classes, or the time to an event. An Outcome owns everything that depends on its kind."""
