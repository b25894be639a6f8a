"""A small dataset of real voices."""

import shutil


def few_of_emodb(data, folder):
    """Copy two angry and two neutral sentences of each of four speakers."""
    folder.mkdir()
    for pattern in (f"{speaker}???{label}?.wav" for speaker in ("03", "08", "11", "13") for label in "WN"):
        for path in sorted((data / "emodb").glob(pattern))[:2]:
            shutil.copy(path, folder)
    return folder
