"""All that a participant can reach. Each address holds a secret key, and needs no account."""

from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from analysis.errors import MienError
from webapp.accounts.audit import Action
from webapp.accounts.models import AuditEntry
from webapp.accounts.refusals import checked, explains_refusals
from webapp.accounts.visitor import Request, client_address
from webapp.capture.models import Recording
from webapp.capture.views import no_room
from webapp.studies.access import get_participant
from webapp.studies.joining import Link, digest_of
from webapp.studies.models import Participant
from webapp.studies.script import script_of
from webapp.timelines.models import Session
from webapp.uploads.models import Upload
from webapp.uploads.serving import serve
from webapp.uploads.views import begun, receive_part
from webapp.videos.views import begin_clip

_COOKIE = "mien_participant"
_COOKIE_AGE_S = 7 * 24 * 3600


class _Parameters(forms.Form):
    condition = forms.CharField(max_length=100, required=False)
    PROLIFIC_PID = forms.CharField(max_length=100, required=False)
    STUDY_ID = forms.CharField(max_length=100, required=False)
    SESSION_ID = forms.CharField(max_length=100, required=False)


@login_not_required
@require_http_methods(["GET", "POST"])
@explains_refusals
def join(request: Request, link_key: str) -> HttpResponse:
    """The consent page. It has no script, so no camera comes before consent."""
    parameters = checked(_Parameters(request.GET)).cleaned_data
    link = Link.with_key(link_key, parameters.pop("condition"))
    prolific = {name: value for name, value in parameters.items() if value}
    earlier = Participant.objects.filter(key=request.COOKIES.get(_COOKIE, ""), version__study=link.study).first()
    if earlier and (link.invitation or prolific) and earlier.prolific == prolific:
        return redirect(earlier)
    version = link.study.version
    context: dict[str, object] = {"study": link.study}
    # At a shared computer this may be the next person, who must not be recorded under the last one's consent.
    if earlier and not (earlier.finished_at or prolific):
        context["unfinished"] = earlier
    try:
        link.check(version, prolific)
        text = link.consent_text(version)
        context |= {"text": text, "digest": digest_of(text)}
        if request.method == "POST":
            participant = link.join(request.POST.get("agreed_to", ""), client_address(request), prolific)
            response = redirect(participant)
            response.set_cookie(
                _COOKIE,
                participant.key,
                _COOKIE_AGE_S,
                path=request.path,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
            return response
    except MienError as error:
        context["problem"] = str(error)
    return render(request, "studies/consent.html", context)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
@explains_refusals
def take_part(request: Request, key: str) -> HttpResponse:
    participant = get_participant(key)
    page = participant.get_absolute_url()
    if request.method == "POST":
        if participant.session is None and not Recording.objects.has_room():
            return no_room()
        video = reverse("studies:video", args=[key]) if participant.begin_recording().keeps_video else None
        addresses = {"page": page, "socket": f"{page}socket", "results": page, "video": video}
        # A reloaded page is fetched before the old one has closed, so its script may lack the last second's items.
        return JsonResponse(addresses | {"completed": sorted(participant.completed_items())}, status=201)

    version = participant.version
    context = {"study": version.study, "participant": participant, "receipt_url": _receipt_url(request, participant)}
    if (
        participant.finish_if_stored()
        or Recording.objects.filter(session=participant.session, is_stopped=True).exists()
    ):
        return render(request, "studies/thanks.html", context)
    script = script_of(
        version, participant.plan, participant.completed_items(), lambda pk: reverse("studies:file", args=[key, pk])
    )
    script |= {"is_preview": False, "is_small_child": participant.is_small_child}
    return render(request, "studies/run.html", context | {"script": script})


@login_not_required
@require_safe
def file(request: Request, key: str, stimulus_id: UUID) -> HttpResponseBase:
    participant = get_participant(key)
    if all(item.stimulus != str(stimulus_id) for item in participant.plan):
        raise Http404
    stimulus = participant.version.study.stimuli.get(pk=stimulus_id)
    return serve(request, stimulus.file, stimulus.content_type)


@login_not_required
@require_POST
@explains_refusals
def video(request: Request, key: str) -> HttpResponse:
    unfinished = Session.objects.filter(participant=get_participant(key), participant__finished_at=None)
    upload = begin_clip(request, unfinished)
    return begun(upload, reverse("studies:video_part", args=[key, upload.pk]))


@login_not_required
@require_http_methods(["PUT"])
@explains_refusals
def video_part(request: Request, key: str, upload_id: UUID) -> HttpResponse:
    session = get_participant(key).session
    own = Upload.objects.filter(pk__in=session.clips.values("original")) if session else Upload.objects.none()
    return receive_part(request, get_object_or_404(own, pk=upload_id))


@login_not_required
@require_http_methods(["GET", "POST"])
def receipt(request: Request, receipt_key: str) -> HttpResponse:
    participant = Participant.objects.filter(receipt_key=receipt_key).first()
    if participant and request.method == "POST":
        what = f"Erased participant {participant.pk} of study {participant.version.study_id}, who withdrew."
        participant.erase()
        AuditEntry.objects.create(actor="a participant", action=Action.ERASURE, what=what)
        return render(request, "studies/receipt.html", {"is_erased": True})
    return render(request, "studies/receipt.html", {"participant": participant}, status=200 if participant else 404)


def _receipt_url(request: Request, participant: Participant) -> str:
    return request.build_absolute_uri(reverse("studies:receipt", args=[participant.receipt_key]))
