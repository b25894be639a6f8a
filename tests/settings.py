"""Mien's own settings on a throwaway data folder, whose database the servers that tests start share."""

import atexit
import os
import shutil
import tempfile

os.environ["MIEN_DATA_DIR"] = tempfile.mkdtemp(prefix="mien-tests-")
atexit.register(shutil.rmtree, os.environ["MIEN_DATA_DIR"], ignore_errors=True)
os.environ.pop("REDIS_URL", None)
os.environ.pop("DATABASE_URL", None)

from webapp.settings import *  # noqa: E402, F403
from webapp.settings import DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
