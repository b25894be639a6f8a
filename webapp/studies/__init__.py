"""Studies: building one, taking part in it, and its results."""
