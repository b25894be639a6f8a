"""What a study shows to whom and in which order, and what a group's timelines say together."""
