"""The one place that knows whether work runs on Celery or in this process.

Apps declare their work in a `tasks` module.
"""
