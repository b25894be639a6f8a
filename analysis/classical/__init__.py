"""The papers' own locators, one method a file. They need no weights, and none calls the mesh."""
