"""INTERPRET: from a session's log to its readings and events."""
