"""The work that this app hands to `jobs`. Importing it registers it."""

from webapp.datasets import importing  # noqa: F401
