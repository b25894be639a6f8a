import uuid
from contextlib import suppress
from datetime import timedelta
from io import BufferedReader
from typing import IO, BinaryIO, Self

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from analysis.errors import MienError
from webapp.accounts.models import Owner
from webapp.uploads.parts import JoinedParts

MAX_BYTES = 4 * 2**30
PART_BYTES = 4 * 2**20
ABANDONED_AFTER = timedelta(hours=6)
_READ_BYTES = 2**18


class UploadQuerySet(models.QuerySet["Upload"]):
    def unclaimed(self) -> Self:
        return self.filter(state=Upload.State.UNCLAIMED)

    def discard(self) -> None:
        """Delete these with their files once the current transaction commits. After a crash, a chore does."""
        keys = list(self.values_list("pk", flat=True))
        Upload.objects.filter(pk__in=keys).update(state=Upload.State.DISCARDED)
        transaction.on_commit(lambda: Upload.objects.filter(pk__in=keys).purge(), robust=True)

    def purge(self) -> None:
        """Files go first and the row last, so that no file outlives its row."""
        for upload in self.filter(state=Upload.State.DISCARDED):
            with suppress(FileNotFoundError):
                for name in default_storage.listdir(str(upload.pk))[1]:
                    default_storage.delete(f"{upload.pk}/{name}")
                default_storage.delete(str(upload.pk))
            upload.delete()


class Upload(models.Model):
    """A file that arrives, and is stored, in parts. Whoever claims it must discard it in the end."""

    class State(models.TextChoices):
        UNCLAIMED = "unclaimed"
        CLAIMED = "claimed"
        DISCARDED = "discarded"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(Owner, on_delete=models.PROTECT, related_name="uploads")
    name = models.CharField(max_length=255)  # for people only; it is never part of a path
    size_bytes = models.PositiveBigIntegerField(null=True)  # not known while the file is being recorded
    received_bytes = models.PositiveBigIntegerField(default=0)
    state = models.CharField(max_length=16, choices=State, default=State.UNCLAIMED, db_index=True)
    heard_at = models.DateTimeField(default=timezone.now)

    objects = UploadQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("uploads:upload", args=[self.pk])

    @classmethod
    def begin(cls, owner: Owner, name: str, size_bytes: int | None) -> Self:
        if size_bytes == 0:
            raise MienError("The file is empty.")
        _check_size(size_bytes or 0)
        return cls.objects.create(owner=owner, name=name, size_bytes=size_bytes)

    def receive(self, offset: int, data: bytes) -> None:
        """Store the next part. Any other, such as one that comes twice, changes nothing."""
        end = offset + len(data)
        if len(data) > PART_BYTES:
            raise MienError(f"A part may be at most {PART_BYTES:,} bytes.")
        if offset != self.received_bytes or not data:
            return
        if self.size_bytes is None:
            _check_size(end)
        elif end > self.size_bytes:
            raise MienError("More was sent than the size that was stated for the file.")
        name = default_storage.save(f"{self.pk}/{offset}", ContentFile(data))
        waiting = Upload.objects.filter(pk=self.pk, received_bytes=offset).exclude(state=Upload.State.DISCARDED)
        with transaction.atomic():
            if is_first := waiting.update(received_bytes=end, heard_at=timezone.now()):
                self.parts.create(offset=offset, name=name)
        if not is_first:
            default_storage.delete(name)
        self.refresh_from_db()

    def fill_from(self, file: IO[bytes]) -> None:
        while data := file.read(PART_BYTES):
            self.receive(self.received_bytes, data)
        self.seal()

    def seal(self) -> None:
        """Say that a file of unknown size is whole."""
        Upload.objects.filter(pk=self.pk, size_bytes=None).update(size_bytes=F("received_bytes"))

    def claim(self) -> None:
        """Keep the file from being removed as abandoned. One of known size must be whole."""
        is_usable = Q(size_bytes=None) | Q(size_bytes=F("received_bytes"))
        if not Upload.objects.unclaimed().filter(is_usable, pk=self.pk).update(state=Upload.State.CLAIMED):
            raise MienError(f"{self.name} has not arrived whole, or is in use already.")

    def open(self) -> BinaryIO:
        """Return what has arrived, as a file that can be sought."""
        parts = list(self.parts.order_by("offset").values_list("offset", "name"))
        return BufferedReader(JoinedParts(parts, self.received_bytes), _READ_BYTES)


class Part(models.Model):
    upload = models.ForeignKey(Upload, on_delete=models.CASCADE, related_name="parts")
    offset = models.PositiveBigIntegerField()
    name = models.CharField(max_length=100)  # in the storage

    def __str__(self) -> str:
        return self.name


def _check_size(size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise MienError(f"The file is larger than the limit of {MAX_BYTES // 2**30} GB.")
