"""The audit log. It names subjects and sessions by identifier only, so it can outlast their erasure."""

from webapp.accounts.models import AuditEntry
from webapp.accounts.visitor import Visitor

Action = AuditEntry.Action


def audit(visitor: Visitor, action: Action, what: str) -> None:
    AuditEntry.objects.create(actor=visitor.user.username if visitor.user else "a guest", action=action, what=what)
