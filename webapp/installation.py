"""The folder that holds one installation's data, and its secret key."""

import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def secret_key(data_dir: Path) -> str:
    """Return the installation's key, making it on first use. Processes that start together get the same one."""
    path = data_dir / "secret_key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=data_dir) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
