"""The networks that find, outline and rate lesions, and their weights."""
