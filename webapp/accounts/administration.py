"""The administrators' pages for accounts and the audit log."""

from axes.utils import reset as lift_lockout
from django.contrib import messages
from django.contrib.auth.tokens import default_token_generator
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.http import require_POST

from analysis.errors import MienError
from webapp.accounts.access import administrators_only
from webapp.accounts.audit import Action, audit
from webapp.accounts.forms import NewAccountForm
from webapp.accounts.models import AuditEntry, Owner, User, password_withdrawn
from webapp.accounts.refusals import explains_refusals
from webapp.accounts.visitor import Request

_CHANGES = {
    "disable": ("is_active", False, "Disabled the account {}."),
    "enable": ("is_active", True, "Enabled the account {}."),
    "promote": ("is_superuser", True, "Made {} an administrator."),
    "demote": ("is_superuser", False, "Made {} a researcher."),
}


@administrators_only
def accounts(request: Request) -> HttpResponse:
    form = NewAccountForm(request.POST or None, label_suffix="")
    if not form.is_valid():
        return _page(request, form)
    with transaction.atomic():
        form.instance.set_unusable_password()
        user = form.save()
        Owner.objects.create(user=user)
        audit(request.visitor, Action.RIGHTS, f"Created the account {user}, as {user.role}.")
    return _page(request, invited=user)


@require_POST
@administrators_only
@explains_refusals
@transaction.atomic
def change(request: Request, user_id: int, action: str) -> HttpResponse:
    administrators = list(User.objects.filter(is_superuser=True, is_active=True).select_for_update())
    user = get_object_or_404(User, pk=user_id)
    if user == request.visitor.user or request.visitor.user not in administrators:
        raise MienError("You cannot change your own rights, so that there is always an administrator.")
    if action == "reset":
        user.set_unusable_password()
        user.save()
        lift_lockout(username=user.username)
        password_withdrawn.send(User, user=user)
        audit(request.visitor, Action.RIGHTS, f"Reset the password of {user}.")
        return _page(request, invited=user)
    if action not in _CHANGES:
        raise Http404
    field, value, what = _CHANGES[action]
    User.objects.filter(pk=user_id).update(**{field: value})
    audit(request.visitor, Action.RIGHTS, what.format(user))
    messages.success(request, what.format(user))
    return redirect("accounts:list")


@administrators_only
def audit_log(request: Request) -> HttpResponse:
    entries = AuditEntry.objects.all()
    if action := request.GET.get("action"):
        entries = entries.filter(action=action) if action in Action.values else entries.none()
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    return render(request, "accounts/audit_log.html", {"page": page, "actions": Action.choices})


def _page(request: Request, form: NewAccountForm | None = None, invited: User | None = None) -> HttpResponse:
    context: dict[str, object] = {
        "form": form or NewAccountForm(label_suffix=""),
        "users": User.objects.order_by("username"),
    }
    if invited:
        keys = [urlsafe_base64_encode(str(invited.pk).encode()), default_token_generator.make_token(invited)]
        context |= {"invited": invited, "link": request.build_absolute_uri(reverse("accounts:set_password", args=keys))}
    return render(request, "accounts/list.html", context)
