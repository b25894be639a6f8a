from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponseBase, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from analysis.errors import MienError
from webapp.accounts.refusals import View
from webapp.accounts.visitor import Request, Visitor
from webapp.api.models import Token


def endpoint(method: str) -> Callable[[View], View]:
    """Make a view part of the API: it knows its visitor by a token alone, never by cookies, and fails in JSON."""

    def decorate(view: View) -> View:
        @wraps(view)
        def serve(request: Request, **arguments: Any) -> HttpResponseBase:
            by_cookie, by_token = request.visitor, _visitor(request)
            if by_token is None:
                return _error(
                    401, "Send a valid token as 'Authorization: Bearer TOKEN'.", {"WWW-Authenticate": "Bearer"}
                )
            if request.method != method:
                return _error(405, f"Use {method}.", {"Allow": method})
            request.visitor = by_token
            try:
                return view(request, **arguments)
            except MienError as error:
                return _error(400, str(error))
            except Http404 as error:
                return _error(404, str(error))
            finally:
                request.visitor = by_cookie  # or a guest's token would be answered with the guest's cookie

        return csrf_exempt(login_not_required(serve))

    return decorate


def _visitor(request: Request) -> Visitor | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    owner = Token.owner_of(secret.strip()) if scheme.lower() == "bearer" else None
    if owner is None:
        return None
    visitor = Visitor(owner.user, request.visitor.may_be_guest, None if owner.user else str(owner.pk))
    return visitor if visitor.is_admitted else None


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": message}, status=status, headers=headers)
