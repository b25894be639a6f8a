"""The link that `mien serve` prints. It works only while there is no administrator, and so only once."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from webapp.accounts.models import User

_SALT = "first administrator"
_VALID_FOR = timedelta(days=7)


def invitation_path() -> str | None:
    if _has_administrator():
        return None
    return reverse("accounts:first_administrator", args=[signing.dumps(True, salt=_SALT)])


def is_valid_invitation(token: str) -> bool:
    try:
        signing.loads(token, salt=_SALT, max_age=_VALID_FOR)
    except signing.BadSignature:
        return False
    return not _has_administrator()


def _has_administrator() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()
