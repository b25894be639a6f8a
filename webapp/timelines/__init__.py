"""Stored sessions: their logs, the timelines read from them, and the pages that show them."""
