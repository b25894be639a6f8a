from django.dispatch import Signal

guest_taken_over = Signal()
"""Sent with `guest` (a queryset) and `owner` when an account takes a guest's sessions, so that later apps follow."""
