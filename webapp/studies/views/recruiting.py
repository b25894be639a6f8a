"""A study's links, quota and members."""

from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.accounts.audit import Action, audit
from webapp.accounts.refusals import checked, explains_refusals
from webapp.accounts.visitor import Request
from webapp.studies.access import get_study
from webapp.studies.forms import InvitationForm, RecruitingForm
from webapp.studies.models import Study
from webapp.studies.models.study import new_key
from webapp.subjects.models import Subject, key_of


def recruiting(request: Request, study_id: UUID) -> HttpResponse:
    study = get_study(request, study_id)
    form = RecruitingForm(request.POST or None, get_study(request, study_id))
    if form.is_valid():
        before = set(study.team.members.all())
        with transaction.atomic():
            form.save()
            if (after := set(study.team.members.all())) != before:
                members = ", ".join(sorted(map(str, after)))
                audit(request.visitor, Action.RIGHTS, f"The members of study {study.pk} are now {members}.")
        is_still_member = Study.objects.visible_to(request.visitor).contains(study)
        return redirect(request.path if is_still_member else "studies:list")
    context = {
        "study": study,
        "version": study.version,
        "form": form,
        "invitation_form": InvitationForm(None, study.version),
        "invitations": study.invitations.select_related("subject", "participant"),
        "origin": request.build_absolute_uri("/")[:-1],
        "open_link": request.build_absolute_uri(reverse("studies:join", args=[study.link_key])),
        "is_only_here": request.visitor.may_be_guest or not request.is_secure(),
    }
    return render(request, "studies/recruiting.html", context)


@require_POST
@explains_refusals
@transaction.atomic
def invite(request: Request, study_id: UUID) -> HttpResponse:
    study = get_study(request, study_id)
    values = checked(InvitationForm(request.POST, study.version)).cleaned_data
    for code in values.pop("codes"):
        is_new = not Subject.objects.filter(key=key_of(code)).exists()
        study.invitations.get_or_create(
            subject=Subject.named(code, request.visitor), defaults=values | {"is_new_subject": is_new}
        )
    return redirect(f"{reverse('studies:recruiting', args=[study.pk])}#personal")


@require_POST
def revoke(request: Request, study_id: UUID, invitation_id: UUID) -> HttpResponse:
    get_object_or_404(get_study(request, study_id).invitations, pk=invitation_id, participant=None).delete()
    return redirect("studies:recruiting", study_id)


@require_POST
def renew_link(request: Request, study_id: UUID) -> HttpResponse:
    Study.objects.filter(pk=get_study(request, study_id).pk).update(link_key=new_key())
    return redirect("studies:recruiting", study_id)
