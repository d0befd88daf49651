"""The Recurrence screen."""
