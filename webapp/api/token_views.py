from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.visitor import Request
from webapp.api.models import Token


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=80)


def tokens(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        form, secret = TokenForm(), Token.issue(request.visitor.become_owner(), form.cleaned_data["name"])
    context = {"form": form, "secret": secret, "tokens": Token.objects.filter(owner__in=request.visitor.as_owner)}
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(Token, owner__in=request.visitor.as_owner, pk=token_id).delete()
    return redirect("api:tokens")
