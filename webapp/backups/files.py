"""Which files in the storage belong to rows. A file that no row names could never be erased, so none is copied."""

from contextlib import suppress

from django.apps.registry import Apps


def stored_names(apps: Apps, *, with_discarded: bool = False) -> set[str]:
    names: set[str] = set()
    with suppress(LookupError):  # a database that has not been migrated has no such table
        parts = apps.get_model("uploads.Part").objects.all()
        names.update(
            (parts if with_discarded else parts.exclude(upload__state="discarded")).values_list("name", flat=True)
        )
    with suppress(LookupError):
        originals = apps.get_model("datasets.Original").objects.all()
        keys = (originals if with_discarded else originals.exclude(sample=None)).values_list("pk", flat=True)
        names.update(f"samples/{key}" for key in keys)
    return names


def member_of(name: str) -> str:
    return f"files/{name}"
