"""Faces to code, and their coding by comparison."""
