import pytest
from hypothesis import settings

from tests.needs import DATA_DIR, require

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real faces and clips, which is not part of the repository."""
    require(DATA_DIR.is_dir(), f"the reference data is not at {DATA_DIR} (set MIEN_TEST_DATA)")
    return DATA_DIR
