"""Files to timed pictures."""
