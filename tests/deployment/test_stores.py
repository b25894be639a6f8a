"""Stores that earlier versions wrote. When one of these tests fails, the fault is never in the fixture."""

import csv
from io import StringIO
from zipfile import ZipFile

import pytest

from tests.fixtures.make_store import PICTURE, STORES, TABLES, VIDEO, exported
from webapp.accounts.models import User
from webapp.backups.restoring import restore_backup
from webapp.datasets.models import Dataset
from webapp.subjects.lifecycle import everything_about
from webapp.timelines.models import Session


@pytest.mark.parametrize("store", sorted(STORES.glob("store-*")), ids=lambda path: path.name)
def test_a_store_opens_whole_and_exports_the_same_numbers(store, storage, client):
    restore_backup(store / "backup.zip", replace=False)

    session, dataset = Session.objects.get(), Dataset.objects.get()
    with ZipFile(store / "exports.zip") as exports:
        for name in TABLES:
            then = list(csv.DictReader(StringIO(exports.read(name).decode())))
            now = csv.DictReader(StringIO(exported(session, name)))
            assert [{column: row[column] for column in then[0]} for row in now] == then
    assert len(list(session.log())) == 6 * 25
    assert session.timeline.model.load().classifier == session.timeline.model.classifier
    assert [sample.label for sample in dataset.material()] == ["smile"]
    contents = [list(file.parts) for file in everything_about(session.subject)]
    assert [VIDEO] in contents
    assert [PICTURE] in contents

    client.force_login(User.objects.create_superuser("administrator"))
    for each in (session, session.subject, dataset):
        assert str(each) in client.get(each.get_absolute_url()).text
