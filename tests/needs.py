"""What some tests need beyond a bare clone."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA_DIR = Path(os.environ.get("MIEN_TEST_DATA", ROOT.parent / "shared" / "data"))


def require(present, reason):
    """Skip the test when something is missing. In CI nothing may be missing, so fail."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
