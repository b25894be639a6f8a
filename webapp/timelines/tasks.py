"""The work that this app hands to `jobs`. Importing it registers it."""

from webapp.timelines import reading  # noqa: F401
