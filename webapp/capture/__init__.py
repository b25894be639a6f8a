"""Live capture: the page, its socket, and the writing of a session as it happens."""
