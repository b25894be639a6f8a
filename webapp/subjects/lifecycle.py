"""Merging, exporting and erasing a subject, across every app that holds something of them."""

from collections.abc import Collection, Iterator

from django.db import connection, transaction
from django.db.models import CASCADE, ForeignObjectRel, ManyToManyRel, UUIDField
from django.utils import timezone

from analysis.timeline.export.file import ExportFile, json_parts
from webapp.subjects import ledger
from webapp.subjects.holdings import HOLDINGS
from webapp.subjects.models import Subject


@transaction.atomic
def merge(double: Subject, kept: Subject) -> None:
    """Move everything to the subject that is kept. Nothing is lost, and a withdrawal by either holds."""
    has_withdrawn = double.is_withdrawn or kept.is_withdrawn
    for relation in Subject._meta.related_objects:
        name = relation.get_accessor_name() or ""
        if isinstance(relation, ManyToManyRel):
            getattr(kept, name).add(*getattr(double, name).all())
            getattr(double, name).clear()
        else:
            getattr(double, name).update(**{relation.field.name: kept})
    kept.researchers.add(*double.researchers.all())

    theirs, ours = ({**each.fields, "group": each.group} for each in (double, kept))
    differences = [f"{name}: {value}" for name, value in theirs.items() if value and (ours.get(name) or value) != value]
    kept.notes = "\n".join(filter(None, [kept.notes, f"Merged with {double.code}.", *differences, double.notes]))
    kept.fields, kept.group = double.fields | kept.fields, kept.group or double.group
    kept.merged_ids += [str(double.pk), *double.merged_ids]
    kept.save()
    double.delete()
    if has_withdrawn:
        kept.record_consent(timezone.localdate(), "Carried over in a merge.", is_withdrawal=True)


def everything_about(subject: Subject) -> Iterator[ExportFile]:
    record = {
        "id": str(subject.pk),
        "code": subject.code,
        "group": subject.group,
        "fields": subject.fields,
        "notes": subject.notes,
        "researchers": list(map(str, subject.researchers.all())),
        "consent": [
            {"on": each.on.isoformat(), "is_withdrawal": each.is_withdrawal, "terms": each.terms}
            for each in subject.consents.all()
        ],
    }
    yield ExportFile("subject.json", json_parts(record))
    for holding in HOLDINGS:
        yield from holding.export(subject)


@transaction.atomic
def erase(subject: Subject) -> None:
    """The ledger comes first: no erasure is complete unless a restore will know of it."""
    ledger.ERASED.add([subject.pk, *subject.merged_ids])
    for relation in _belongings():
        ledger.ERASED.add(
            relation.field.model._base_manager.filter(**{relation.field.name: subject}).values_list("pk", flat=True)
        )
    subject.delete()
    transaction.on_commit(empty_write_ahead_log, robust=True)


def erase_again(identifiers: Collection[str]) -> int:
    """Erase from restored data what a ledger names, and return the number of subjects.

    A session is named for itself, because in the backup it may not have had its subject yet.
    """
    identities = Subject.objects.values_list("pk", "merged_ids")
    erased = [key for key, merged_ids in identities if any(each in identifiers for each in [str(key), *merged_ids])]
    for key in erased:
        Subject.objects.get(pk=key).delete()
    for relation in _belongings():
        rows = relation.field.model._base_manager
        for key in [key for key in rows.values_list("pk", flat=True) if str(key) in identifiers]:
            rows.filter(pk=key).delete()
    return len(erased)


def withdraw_again(identifiers: Collection[str]) -> None:
    for subject in Subject.objects.taking_part():
        if any(each in identifiers for each in [str(subject.pk), *subject.merged_ids]):
            subject.record_consent(timezone.localdate(), "Withdrew after the backup was made.", is_withdrawal=True)


def _belongings() -> list[ForeignObjectRel]:
    """Return the relations to what goes with a subject and has an identifier that is never used again."""
    owned = (each for each in Subject._meta.related_objects if each.on_delete is CASCADE)
    return [each for each in owned if isinstance(each.field.model._meta.pk, UUIDField)]


def empty_write_ahead_log() -> None:
    """SQLite overwrites deleted rows in the database itself, but their earlier versions linger in its log."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
