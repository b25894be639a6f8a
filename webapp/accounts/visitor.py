"""The one answer to "who is asking?", for pages and sockets alike."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Self
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.request import split_domain_port

from webapp.accounts.models import Owner, User

_FORWARDING_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")


@dataclass(slots=True)
class Visitor:
    user: User | None
    may_be_guest: bool
    guest_id: str | None  # kept after signing in, so that the guest's sessions can be taken over

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        user = auth.get_user(request)
        may_be_guest = settings.GUESTS_ALLOWED and _is_from_this_computer(request)
        guest_id = request.get_signed_cookie(settings.GUEST_COOKIE_NAME, None)
        return cls(user if isinstance(user, User) else None, may_be_guest, guest_id)

    @classmethod
    def of_socket(cls, scope: Mapping[str, Any]) -> Self:
        """Return who opens a socket. One opened by another site's page is nobody, whatever cookies it carries."""
        request = ASGIRequest({**scope, "method": "GET"}, BytesIO())
        try:
            is_same_origin = urlsplit(request.headers.get("origin", "")).netloc == request.get_host()
        except (DisallowedHost, ValueError):
            is_same_origin = False
        if not is_same_origin:
            return cls(user=None, may_be_guest=False, guest_id=None)
        request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        return cls.of(request)

    @property
    def is_admitted(self) -> bool:
        return self.user is not None or self.may_be_guest

    @property
    def is_administrator(self) -> bool:
        return self.user is not None and self.user.is_administrator

    @property
    def as_owner(self) -> QuerySet[Owner]:
        """The owner that this visitor is, or none yet."""
        if self.user:
            return Owner.objects.filter(user=self.user)
        return self.as_guest if self.may_be_guest else Owner.objects.none()

    @property
    def as_guest(self) -> QuerySet[Owner]:
        return Owner.objects.filter(pk=self.guest_id, user=None) if self.guest_id else Owner.objects.none()

    @property
    def teams(self) -> QuerySet[Owner]:
        return Owner.objects.filter(members__in=self.as_owner)

    def become_owner(self) -> Owner:
        if self.user:
            return Owner.objects.get_or_create(user=self.user)[0]
        guest = self.as_guest.first() or Owner.objects.create()
        self.guest_id = str(guest.pk)
        return guest


class Request(HttpRequest):
    """A request that has passed `VisitorMiddleware`."""

    visitor: Visitor


def _is_from_this_computer(request: HttpRequest) -> bool:
    """A proxy connects over loopback too, so the address alone does not tell."""
    host, _ = split_domain_port(request.get_host())
    is_forwarded = any(name.lower().startswith(_FORWARDING_HEADERS) for name in request.headers)
    return _is_loopback(request.META.get("REMOTE_ADDR", "")) and _is_loopback(host) and not is_forwarded


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]").removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


def client_address(request: HttpRequest) -> str:
    """Behind a proxy it is the last that is forwarded. Those before it are the client's own claims."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.BEHIND_PROXY else None
    return str(forwarded or request.META.get("REMOTE_ADDR", "")).rpartition(",")[2].strip()
