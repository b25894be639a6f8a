from collections.abc import Iterator
from typing import Self

from django.db import models

_PAGE_SIZE = 32


class Chunk(models.Model):
    """A compressed run of records or readings, and the times of its first and last."""

    start_s = models.FloatField()
    end_s = models.FloatField()
    data = models.BinaryField()

    class Meta:
        abstract = True

    @classmethod
    def contents(cls, chunks: models.QuerySet[Self], start_s: float, end_s: float) -> Iterator[bytes]:
        """Yield the bytes of those that reach into a span, in order. Paging keeps no cursor open meanwhile."""
        chunks = chunks.filter(end_s__gte=start_s, start_s__lte=end_s)
        keys = list(chunks.order_by("end_s", "pk").values_list("pk", flat=True))
        for start in range(0, len(keys), _PAGE_SIZE):
            page = keys[start : start + _PAGE_SIZE]
            contents = dict(chunks.model._default_manager.filter(pk__in=page).values_list("pk", "data"))
            yield from (bytes(contents[key]) for key in page)
