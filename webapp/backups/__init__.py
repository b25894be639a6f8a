"""Backups that any database, and any later version, can load. docs/backups.md describes the archive."""
