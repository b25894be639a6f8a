import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from analysis.studies.areas import Rectangle
from webapp.studies.models.stimulus import Stimulus

MOST_PER_PICTURE = 30
_PLACE = (MinValueValidator(0), MaxValueValidator(99))
_SIZE = (MinValueValidator(1), MaxValueValidator(100))


class Area(models.Model):
    """An area of interest, in hundredths of its picture's width and height."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    stimulus = models.ForeignKey(Stimulus, on_delete=models.CASCADE, related_name="areas")
    name = models.CharField(max_length=40)
    left = models.PositiveSmallIntegerField("Left (%)", validators=_PLACE)
    top = models.PositiveSmallIntegerField("Top (%)", validators=_PLACE)
    width = models.PositiveSmallIntegerField("Width (%)", validators=_SIZE)
    height = models.PositiveSmallIntegerField("Height (%)", validators=_SIZE)

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(fields=["stimulus", "name"], name="one_area_a_name"),)

    def __str__(self) -> str:
        return self.name

    @property
    def rectangle(self) -> Rectangle:
        return Rectangle(self.left / 100, self.top / 100, self.width / 100, self.height / 100)
