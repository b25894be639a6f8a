"""Views fetch, authorise and render."""
