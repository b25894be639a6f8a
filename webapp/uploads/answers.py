"""How a view tells `static/uploads/transfer.js` that it refuses, and why."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from django.forms import Form
from django.http import HttpResponse, JsonResponse

from analysis.errors import MienError

P = ParamSpec("P")


def refusing_in_json(view: Callable[P, HttpResponse]) -> Callable[P, HttpResponse]:
    @wraps(view)
    def answer(*args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except MienError as error:
            return JsonResponse({"problem": str(error)}, status=400)

    return answer


def cleaned(form: Form) -> dict[str, Any]:
    if not form.is_valid():
        raise MienError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data
