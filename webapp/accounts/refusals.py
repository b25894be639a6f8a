"""One way for views to turn down bad input: raise MienError."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from analysis.errors import MienError
from webapp.accounts.visitor import Request

FormT = TypeVar("FormT", bound=forms.BaseForm)
View = Callable[..., HttpResponseBase]


def checked(form: FormT) -> FormT:
    """Return a valid form, or raise all its errors as one message."""
    if form.is_valid():
        return form
    problems = (
        f"{form[name].label}: {error}" if name in form.fields else str(error)
        for name, errors in form.errors.items()
        for error in errors
    )
    raise MienError(" ".join(problems))


def explains_refusals(view: View) -> View:
    """Show a MienError on the page that the request came from or, to a script, as JSON."""

    @wraps(view)
    def explaining(request: Request, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except MienError as error:
            came_from = request.headers.get("referer", "")
            is_page = "text/html" in request.headers.get("accept", "")
            if not (is_page and url_has_allowed_host_and_scheme(came_from, request.get_host())):
                return JsonResponse({"error": str(error)}, status=400)
            messages.error(request, str(error))
            return redirect(came_from)

    return explaining
