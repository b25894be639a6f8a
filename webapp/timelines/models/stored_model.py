from typing import Self

from django.db import models

from analysis.expression.models import SHIPPED, Model, load_model


class StoredModel(models.Model):
    """A model that some timeline was read with. Its data never changes, whatever later versions ship."""

    digest = models.CharField(primary_key=True, max_length=64)
    classifier = models.CharField(max_length=64)
    fitted_on = models.TextField()
    data = models.JSONField()
    name = models.CharField(max_length=100, blank=True)  # only a model that was fitted or imported here has one
    saw_erased_subject = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.name or self.classifier} ({self.digest[:8]})"

    @classmethod
    def keep(cls, model: Model) -> Self:
        fields = {"classifier": model.classifier, "fitted_on": model.fitted_on, "data": model.to_data}
        return cls.objects.get_or_create(digest=model.digest, defaults=fields)[0]

    @classmethod
    def offered(cls) -> list["StoredModel"]:
        """The models that this version ships, and those that were fitted or imported here."""
        shipped = [cls.keep(load_model(name)) for name in SHIPPED]
        return [
            *shipped,
            *cls.objects.exclude(name="").exclude(pk__in=[each.pk for each in shipped]).defer("data").order_by("name"),
        ]

    @classmethod
    def active(cls) -> "StoredModel":
        """The model for new sessions."""
        latest = Activation.objects.order_by("pk").last()
        return latest.model if latest and latest.model else cls.keep(load_model())

    def activate(self) -> None:
        Activation.objects.create(model=None if self.digest == load_model().digest else self)

    def load(self) -> Model:
        return Model.from_data(self.data)


class Activation(models.Model):
    model = models.ForeignKey(StoredModel, null=True, on_delete=models.CASCADE)  # None follows the shipped default
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Activation of {self.model or 'the default'}"
