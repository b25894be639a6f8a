"""Uploaded files as sessions: the job that analyses one, and what becomes of the file afterwards."""

from pathlib import PurePath

from django.db import transaction
from django.db.models import Q

from analysis.errors import MienError
from analysis.expression.models import Model
from analysis.expression.neutral import Neutral
from analysis.face.locators import get_locator
from analysis.media.still import STILL_SUFFIXES
from analysis.media.video import Video
from analysis.timeline.log import Frame
from analysis.timeline.neutrals import chosen_neutral, found_neutral, pictured_neutral
from analysis.timeline.observing import observe_still, observe_video
from webapp.capture.models import Submission
from webapp.jobs.long import Lease, long_job
from webapp.jobs.models import Job
from webapp.jobs.periodic import periodic
from webapp.subjects.models import Subject
from webapp.timelines.models import Session, StoredModel
from webapp.timelines.reading import read_session
from webapp.uploads.models import Upload

_OBSERVING_SHARE = 0.9  # of the job's progress


@transaction.atomic
def submit(
    file: Upload,
    *,
    keeps_video: bool = False,
    subject: Subject | None = None,
    condition: str = "",
    neutral_span_s: tuple[float, float] | None = None,
    neutral_picture: Upload | None = None,
) -> Session:
    for upload in filter(None, [file, neutral_picture]):
        upload.claim()
    is_still = PurePath(file.name).suffix.lower() in STILL_SUFFIXES
    session = Session(
        owner=file.owner,
        origin=Session.Origin.PICTURE if is_still else Session.Origin.VIDEO,
        state=Session.State.PENDING,
        title=file.name,
        subject=subject,
        condition=condition,
        keeps_video=keeps_video and not is_still,
    )
    session.job = analyse_upload.start(session_id=str(session.pk), span_s=neutral_span_s)
    session.save()
    Submission.objects.create(session=session, file=file, neutral_picture=neutral_picture)
    return session


@long_job
def analyse_upload(lease: Lease, session_id: str, span_s: list[float] | None) -> None:
    submission = Submission.objects.get(session__pk=session_id)
    session, stored = submission.session, StoredModel.active()
    model = stored.load()
    pictured = submission.neutral_picture and _pictured_neutral(submission.neutral_picture, session, model)
    with lease.writing():
        session.log_chunks.all().delete()
    assert submission.file
    neutral: Neutral | None
    if session.origin == Session.Origin.PICTURE:
        _observe_picture(lease, session, submission.file)
        neutral = pictured or model.population_neutral
    else:
        _observe_video(lease, session, submission.file)
        neutral = pictured or _neutral_of_video(lease, session, span_s, model)

    def report(share: float) -> None:
        lease.report(_OBSERVING_SHARE + (1 - _OBSERVING_SHARE) * share)

    read_session(lease, session, stored, neutral, report)
    settle_submissions()


@periodic
def settle_submissions() -> None:
    """Delete each file whose job has ended, however it ended, or make it the session's clip if it is to be kept."""
    is_awaited = Q(session__state=Session.State.PENDING, session__job__in=Job.objects.unfinished())
    for key in Submission.objects.exclude(is_awaited).values_list("pk", flat=True):
        with transaction.atomic():
            if submission := Submission.objects.select_for_update().select_related("session").filter(pk=key).first():
                submission.settle()


def _pictured_neutral(picture: Upload, session: Session, model: Model) -> Neutral:
    try:
        with picture.open() as file:
            return pictured_neutral(observe_still(file, get_locator(session.locator)), model)
    except MienError as error:
        raise MienError(f"{picture.name}: {error}") from error


def _observe_picture(lease: Lease, session: Session, upload: Upload) -> None:
    with upload.open() as file:
        observation = observe_still(file, get_locator(session.locator))
    if observation.face is None:
        raise MienError("No face was found in this picture.")
    with lease.writing():
        session.append_to_log([Frame(0.0, 0, observation)])


def _observe_video(lease: Lease, session: Session, upload: Upload) -> None:
    has_face = False
    with upload.open() as file, Video(file) as video:
        for frames in observe_video(video, get_locator(session.locator)):
            has_face = has_face or any(frame.observation and frame.observation.face for frame in frames)
            with lease.writing():
                session.append_to_log(frames)
            lease.report(_OBSERVING_SHARE * video.progress)
    if not has_face:
        raise MienError(f"No face was found in this video. {video.damage or ''}".strip())
    with lease.writing():
        Session.objects.filter(pk=session.pk).update(damage=video.damage or "")


def _neutral_of_video(lease: Lease, session: Session, span_s: list[float] | None, model: Model) -> Neutral | None:
    if span_s is None:
        return found_neutral(session.log(), model)
    start_s, end_s = span_s
    try:
        return chosen_neutral(session.log(start_s, end_s), start_s, end_s, model)
    except MienError as error:  # a slip in a manifest must not cost the upload
        lease.renew(problem=f"{error} The landmarks are kept: choose another neutral below.")
        return None
