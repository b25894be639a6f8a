"""What people add to a session. These belong to the session, so every timeline of it shows them."""

from dataclasses import replace

from analysis.timeline.layout import Column, EventKind, Layout

AUTHOR = Column("author", "Who wrote a note or a correction. Every other event is Mien's own or a marker.")

MARKER = EventKind("marker", "From the experiment's software. It begins a trial.", title="Markers")
NOTE = EventKind("note", "A person's note on a span. The label is its text.", (AUTHOR,), title="Notes")
CORRECTION = EventKind("correction", "A person's own answer for a span.", (AUTHOR,), title="Corrections")


def with_annotations(layout: Layout) -> Layout:
    return replace(layout, event_kinds=(*layout.event_kinds, MARKER, NOTE, CORRECTION))
