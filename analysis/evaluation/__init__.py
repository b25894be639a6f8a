"""Labelled data, splits by person, and scores."""
