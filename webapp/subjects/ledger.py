"""The identifiers of what has been erased. They are kept outside the database, so a restore cannot turn them back.

Each is the name of an empty file, so none can be half written, and copying one ledger into another joins them.
"""

from collections.abc import Iterable
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

_FOLDER = "erased"


def add(identifiers: Iterable[UUID | str]) -> None:
    for identifier in identifiers:
        if not default_storage.exists(name := f"{_FOLDER}/{UUID(str(identifier))}"):
            default_storage.save(name, ContentFile(b""))


def read() -> set[str]:
    try:
        return set(default_storage.listdir(_FOLDER)[1])
    except FileNotFoundError:
        return set()
