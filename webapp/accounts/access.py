from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpResponseBase

from webapp.accounts.refusals import View
from webapp.accounts.visitor import Request


def administrators_only(view: View) -> View:
    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
        if request.visitor.user is None:
            return redirect_to_login(request.get_full_path())
        if not request.visitor.is_administrator:
            raise PermissionDenied
        return view(request, **arguments)

    return guarded
