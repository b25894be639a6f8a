"""The people who are recorded, known by a code: their consent, and exporting or erasing all that is held of them."""
