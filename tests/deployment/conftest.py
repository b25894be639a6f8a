import pytest


@pytest.fixture
def storage(settings, tmp_path, transactional_db):
    """A storage, and so a ledger, of the test's own."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return settings.MEDIA_ROOT


@pytest.fixture
def all_rows():
    """A function that returns every row that a backup should carry, but for the audit log, which a restore adds to."""
    from django.apps import apps

    def read():
        models = (each for each in apps.get_models(include_auto_created=True) if each.__module__.startswith("webapp."))
        rows = {each._meta.label: list(each._base_manager.order_by("pk").values()) for each in models}
        del rows["accounts.AuditEntry"]
        return rows

    return read
