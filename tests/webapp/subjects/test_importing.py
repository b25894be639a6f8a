from dataclasses import replace
from datetime import date, datetime
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from analysis.errors import MienError
from webapp.subjects.importing import plan_import
from webapp.subjects.models import Subject

pytestmark = pytest.mark.django_db

CLEAN = "code,group,consent,consent_date,withdrawn,Hand\n007,control,video,2025-03-14,2025-04-02,left\nZoë,,,,,\n"


def plan(text):
    return [replace(entry, line=0) for entry in plan_import(text.encode(), "subjects.csv")]


@pytest.mark.parametrize(
    ("agreed", "withdrawn"),
    [
        ("14/03/2025", "02/04/2025"),
        ("3/14/25", "4/2/25"),
        ("14.3.2025", "2.4.2025"),
        ("14th March 2025", '"Apr 2, 2025"'),
        ("14-Mar-25", "2025/04/02 10:30"),
        ("20250314", "2025-04-02T10:30:00Z"),
    ],
)
def test_days_are_read_however_they_are_spelt(agreed, withdrawn):
    assert plan(CLEAN.replace("2025-03-14", agreed).replace("2025-04-02", withdrawn)) == plan(CLEAN)


def test_a_table_as_people_save_it_gives_the_same_plan():
    messy = "\ufeffOur study\r\n\r\n" + CLEAN.replace(",", ";").replace("code", "Subject ID").replace(
        "\n", "\r\n;;\r\n"
    )
    assert plan(messy) == plan(CLEAN)

    book, content = Workbook(), BytesIO()
    book.active.append(["Code", "Group", "Consent", "Consent date", "Withdrawn", "Hand"])
    book.active.append(["007", "control", "video", date(2025, 3, 14), datetime(2025, 4, 2, 9), "left"])  # noqa: DTZ001
    book.active.append(["Zoë"])
    book.save(content)
    assert [replace(entry, line=0) for entry in plan_import(content.getvalue(), "subjects.xlsx")] == plan(CLEAN)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",control,,,,", "no code"),
        ("zoë,,,,,", "on line 3 too"),
        ("a,,video,,,", "does not say when"),
        ("a,,video,n/a,,", "does not say when"),
        ("a,,No,2025-02-01,,", "not an agreement"),
        ("Total,,,,,2", "row of totals"),
        ("a,,video,01/02/2025,,", "day or the month first"),
        ("a,,,,yes,", "is not a day"),
        ("a,,video,2999-01-01,,", "in the future"),
        ("a,,video,2025-02-01,2025-01-01,", "before the consent"),
    ],
)
def test_a_row_with_an_error_is_named_and_nothing_can_be_imported(client, administrator, row, cause):
    client.force_login(administrator)
    page = client.post("/subjects/import/", {"table": SimpleUploadedFile("subjects.csv", (CLEAN + row).encode())})
    [faulty] = page.context["entries"]
    assert faulty.line == 4
    assert cause in faulty.errors[0]
    assert page.context["plan"] is None


@pytest.mark.parametrize("header", ["Date of withdrawal", "Consent withdrawn", "Opted out"])
def test_withdrawals_under_another_header_do_not_become_a_free_field(header):
    with pytest.raises(MienError, match=header):
        plan(CLEAN.replace("withdrawn", header))


def test_a_reason_beside_the_day_of_withdrawal_is_a_free_field():
    assert plan(CLEAN.replace("Hand", "Withdrawal reason"))[0].fields == {"Withdrawal reason": "left"}


def test_nothing_is_stored_before_the_preview_is_accepted_and_importing_twice_adds_nothing(client, administrator):
    client.force_login(administrator)
    Subject.objects.create(code="ZOË", group="pilot")
    preview = client.post("/subjects/import/", {"table": SimpleUploadedFile("subjects.csv", CLEAN.encode())})
    assert Subject.objects.count() == 1
    for _ in range(2):
        client.post("/subjects/import/confirm/", {"plan": preview.context["plan"]})
    new, known = Subject.objects.all()
    assert (new.code, new.fields, new.is_withdrawn, new.consents.count()) == ("007", {"Hand": "left"}, True, 2)
    assert known.group == "pilot"
