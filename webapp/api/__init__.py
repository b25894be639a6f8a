"""The JSON API, and the personal tokens that scripts use for it."""
