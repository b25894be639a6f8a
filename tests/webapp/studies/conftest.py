import pytest
from django.test import Client

from tests.harness.studies import open_study


@pytest.fixture
def study(researcher):
    return open_study(researcher)


@pytest.fixture
def member(client, researcher):
    client.force_login(researcher)
    return client


@pytest.fixture
def stranger():
    return Client(REMOTE_ADDR="192.0.2.7")
