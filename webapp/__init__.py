"""The web application and the `mien` command."""
