"""Files in the storage, as if a browser had sent them."""

from pathlib import Path

from django.conf import settings

from webapp.accounts.models import Owner
from webapp.uploads.models import Upload


def uploaded(path: Path, owner: Owner) -> Upload:
    upload = Upload.begin(owner, path.name, path.stat().st_size)
    with path.open("rb") as file:
        upload.fill_from(file)
    return upload


def stored_files(upload_id: object = "") -> set[Path]:
    return {path for path in Path(settings.MEDIA_ROOT, str(upload_id)).rglob("*") if path.is_file()}
