"""Kept video: the clips of a session, made playable and served to those who may see it."""
