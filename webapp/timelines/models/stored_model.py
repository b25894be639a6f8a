from typing import Self

from django.db import models

from analysis.expression.models import CLASSIFIERS, Model, load_model


class StoredModel(models.Model):
    """A model that some timeline was read with. It never changes, whatever later versions ship."""

    digest = models.CharField(primary_key=True, max_length=64)
    classifier = models.CharField(max_length=64)
    fitted_on = models.TextField()
    data = models.JSONField()

    def __str__(self) -> str:
        return f"{self.classifier} ({self.digest[:8]})"

    @classmethod
    def keep(cls, model: Model) -> Self:
        fields = {"classifier": model.classifier, "fitted_on": model.fitted_on, "data": model.to_data}
        return cls.objects.get_or_create(digest=model.digest, defaults=fields)[0]

    @classmethod
    def offered(cls) -> list[Self]:
        """The models that a session can be read again with."""
        return [cls.keep(load_model(name)) for name in CLASSIFIERS]

    def load(self) -> Model:
        return Model.from_data(self.data)
