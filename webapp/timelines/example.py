from django.db import transaction

from analysis.expression.models import load_model
from analysis.timeline.example import example_log
from webapp.accounts.models import Owner
from webapp.timelines.models import Session, StoredModel
from webapp.timelines.reading import read_again


@transaction.atomic
def example_for(owner: Owner) -> Session:
    """Return the owner's own copy of the example, so that they can try everything on it."""
    if session := owner.sessions.filter(origin=Session.Origin.EXAMPLE).first():
        return session
    session = Session(owner=owner, origin=Session.Origin.EXAMPLE, state=Session.State.PENDING, title="Example")
    session.job = read_again.start(session_id=str(session.pk), digest=StoredModel.keep(load_model()).pk, wish=[0, 2])
    session.save()
    for records in example_log():
        session.append_to_log(records)
    return session
