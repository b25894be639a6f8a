"""Stored models of either kind, and the sessions that were read with them."""

from collections import Counter

from django.db.models import Count

from analysis.evaluation.classifiers import AnyModel
from webapp.timelines.models import Session, StoredModel
from webapp.timelines.models.session import SessionQuerySet


def load(model: StoredModel) -> AnyModel:
    return model.load_for_voice() if model.is_for_voice else model.load()


def active_models() -> list[StoredModel]:
    return [StoredModel.active(), StoredModel.active(for_voice=True)]


def session_counts() -> Counter[str]:
    """Return, by digest, how many finished sessions are now read with each model."""
    counts = Counter[str]()
    pairs = Session.objects.with_results().order_by().values_list("timeline__model", "timeline__voice_model")
    for face, voice, count in pairs.annotate(Count("pk")):
        counts.update(dict.fromkeys(filter(None, (face, voice)), count))
    return counts


def sessions_behind(model: StoredModel) -> SessionQuerySet:
    """Return the finished sessions that were read with another model of this one's kind."""
    sessions = Session.objects.with_results()
    if model.is_for_voice:
        return sessions.filter(timeline__voice_model__isnull=False).exclude(timeline__voice_model=model)
    return sessions.exclude(timeline__model=model)
