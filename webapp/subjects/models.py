import uuid
from datetime import date
from functools import partial
from typing import Any, Self

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from analysis.errors import MienError
from webapp.accounts.models import Owner
from webapp.accounts.visitor import Visitor
from webapp.subjects import ledger

LONGEST_CODE = 100
MOST_FIELDS = 200


def key_of(code: str) -> str:
    """Return the form in which codes are compared, so that P01 and p01 are one subject."""
    return " ".join(code.split()).casefold()


class SubjectQuerySet(models.QuerySet["Subject"]):
    def visible_to(self, visitor: Visitor) -> Self:
        if visitor.is_administrator:
            return self
        assignments = Subject.researchers.through.objects.filter(owner__in=visitor.as_owner)
        return self.filter(pk__in=assignments.values("subject"))

    def taking_part(self) -> Self:
        return self.filter(is_withdrawn=False)


class Subject(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    code = models.CharField(max_length=LONGEST_CODE, help_text="Not a name: it appears in exports.")
    key = models.CharField(max_length=3 * LONGEST_CODE, unique=True, editable=False)
    group = models.CharField(max_length=100, blank=True)
    fields = models.JSONField(default=dict, blank=True)
    notes = models.TextField(max_length=20_000, blank=True)
    researchers = models.ManyToManyField(Owner, blank=True, related_name="subjects")
    is_withdrawn = models.BooleanField(default=False, editable=False)  # as the latest entry of the consent record says
    merged_ids = models.JSONField(default=list, editable=False)  # under which older backups know this person
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = SubjectQuerySet.as_manager()

    class Meta:
        ordering = ("key",)

    def __str__(self) -> str:
        return self.code

    def save(self, **options: Any) -> None:
        self.key = key_of(self.code)
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("subjects:subject", args=[self.pk])

    @classmethod
    def named(cls, code: str, visitor: Visitor) -> "Subject":
        """Return the subject whom a visitor may record under this code. A new code makes one, assigned to them."""
        cls.check_code(code, visitor)
        subject, is_new = cls.objects.get_or_create(key=key_of(code), defaults={"code": code})
        if is_new:
            subject.researchers.add(visitor.become_owner())
        return subject

    @classmethod
    def check_code(cls, code: str, visitor: Visitor) -> None:
        if subject := cls.objects.filter(key=key_of(code)).first():
            if not cls.objects.visible_to(visitor).contains(subject):
                raise MienError(f"The subject {code} is not assigned to you. Ask an administrator.")
            subject.check_taking_part()

    def check_taking_part(self) -> None:
        if self.is_withdrawn:
            raise MienError(f"The subject {self} has withdrawn, so nothing of theirs is recorded, exported or fitted.")

    @transaction.atomic
    def record_consent(self, on: date, terms: str = "", *, is_withdrawal: bool = False) -> None:
        self.consents.create(on=on, terms=terms, is_withdrawal=is_withdrawal)
        latest = self.consents.order_by("on", "pk").last()
        self.is_withdrawn = bool(latest and latest.is_withdrawal)
        self.save(update_fields=["is_withdrawn"])
        note = ledger.WITHDRAWN.add if self.is_withdrawn else ledger.WITHDRAWN.remove
        transaction.on_commit(partial(note, [self.pk, *self.merged_ids]))


class Consent(models.Model):
    """One entry of a subject's consent record: an agreement or a withdrawal. Entries are added, never changed."""

    subject = models.ForeignKey(Subject, on_delete=models.CASCADE, related_name="consents")
    on = models.DateField()
    is_withdrawal = models.BooleanField(default=False)
    terms = models.TextField(blank=True)  # what was agreed

    class Meta:
        ordering = ("on", "pk")

    def __str__(self) -> str:
        return f"{'Withdrawn' if self.is_withdrawal else 'Agreed'} on {self.on}"
