"""One resumable way to bring big files to the server, and to keep them there."""
