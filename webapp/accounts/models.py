import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    @property
    def is_administrator(self) -> bool:
        return self.is_superuser


class Owner(models.Model):
    """Whom a session belongs to: a user or, without one, the browser that holds this identifier in a cookie."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.OneToOneField(User, null=True, on_delete=models.PROTECT)

    def __str__(self) -> str:
        return self.user.username if self.user else "Guest"
