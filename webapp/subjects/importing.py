"""Subjects from a table: first a plan with every row's errors, then all of it or nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from django.db import transaction
from django.utils import timezone

from analysis.errors import MienError
from analysis.tables import Row, Table, naming, read_table
from webapp.subjects.dates import DayReader
from webapp.subjects.models import LONGEST_CODE, MOST_FIELDS, Subject, key_of

MOST_ROWS = 10_000

_COLUMNS = {
    "code": ["subject_code", "subject", "subject_id", "participant", "participant_id", "id"],
    "group": [],
    "notes": ["note", "comment", "comments"],
    "consent": ["consent_terms", "agreed_to"],
    "consent_date": ["consented", "consented_on", "consent_on", "agreed_on", "date_of_consent"],
    "withdrawn": ["withdrawn_on", "withdrawn_date", "withdrawal_date", "date_withdrawn", "withdrawal", "withdrew"],
}
_LONGEST = {"code": LONGEST_CODE, "group": 100, "notes": 20_000, "consent": 20_000}
_NO_DAY = {"", "no", "n", "false", "n/a", "na", "-"}
_REFUSALS = {"no", "n", "false", "0", "none", "not given", "declined", "refused", "withdrawn", "withdrew", "revoked"}
_TOTALS = {"total", "totals", "grand total"}
_ABOUT_WITHDRAWAL = re.compile(r"withdr[ae]w|revo[kc]|opt(ed)?.?out", re.IGNORECASE)


@dataclass(slots=True)
class Entry:
    """One row. An empty cell leaves what an existing subject has."""

    line: int
    code: str
    group: str
    notes: str
    terms: str
    fields: dict[str, str]
    agreed_on: str = ""  # ISO days, so that an entry is plain data
    withdrawn_on: str = ""
    is_new: bool = True
    errors: list[str] = field(default_factory=list)


def plan_import(content: bytes, filename: str) -> list[Entry]:
    with naming(filename):
        table = read_table(content, _COLUMNS, required=["code"], keep_others=True)
        _check_withdrawals_are_read(table)
        rows = table.rows
        if len(rows) > MOST_ROWS:
            raise MienError(f"It has more than {MOST_ROWS:,} subjects.")
    days = DayReader(row[column] for row in rows for column in ("consent_date", "withdrawn"))
    known = set(Subject.objects.values_list("key", flat=True))
    first_lines: dict[str, int] = {}
    entries = [_entry(row, days) for row in rows]
    for entry in entries:
        entry.is_new = key_of(entry.code) not in known
        if entry.code and (first := first_lines.setdefault(key_of(entry.code), entry.line)) != entry.line:
            entry.errors.append(f"The code is on line {first} too.")
    return entries


@transaction.atomic
def carry_out(entries: Sequence[Entry]) -> None:
    for entry in entries:
        subject = Subject.objects.get_or_create(key=key_of(entry.code), defaults={"code": entry.code})[0]
        subject.group, subject.notes = entry.group or subject.group, entry.notes or subject.notes
        subject.fields |= entry.fields
        subject.save()
        for day, terms, is_withdrawal in ((entry.agreed_on, entry.terms, False), (entry.withdrawn_on, "", True)):
            if day and not subject.consents.filter(on=day, terms=terms, is_withdrawal=is_withdrawal).exists():
                subject.record_consent(date.fromisoformat(day), terms, is_withdrawal=is_withdrawal)


def _check_withdrawals_are_read(table: Table) -> None:
    """As a free field, a withdrawal would leave the subject in recordings, exports and fits."""
    others = (name for row in table.rows for name, value in row.others.items() if value)
    if "withdrawn" not in table.headers and (name := next(filter(_ABOUT_WITHDRAWAL.search, others), None)):
        raise MienError(f"Does the column {name} say who has withdrawn? Give their days in a column called withdrawn.")


def _entry(row: Row, days: DayReader) -> Entry:
    fields = {name: " ".join(value.split()) for name, value in row.others.items() if value}
    entry = Entry(row.line, row["code"], row["group"], row["notes"], row["consent"], fields)
    entry.errors += [
        f"{name} has over {most:,} characters." for name, most in _LONGEST.items() if len(row[name]) > most
    ]
    if not entry.code:
        entry.errors.append("There is no code.")
    if key_of(entry.code).rstrip(":") in _TOTALS:
        entry.errors.append("This looks like a row of totals, not a subject. Delete it.")
    if len(fields) > MOST_FIELDS:
        entry.errors.append(f"There are more than {MOST_FIELDS} other fields.")
    entry.agreed_on, entry.withdrawn_on = (_day(row, column, days, entry) for column in ("consent_date", "withdrawn"))
    if entry.terms.casefold() in _REFUSALS:
        entry.errors.append(f"“{entry.terms}” is not an agreement. Leave consent empty, and give any day as withdrawn.")
    elif entry.terms and row["consent_date"].casefold() in _NO_DAY:
        entry.errors.append("consent says what was agreed, but consent_date does not say when.")
    if entry.agreed_on and entry.withdrawn_on and entry.withdrawn_on < entry.agreed_on:
        entry.errors.append("The withdrawal is before the consent.")
    return entry


def _day(row: Row, column: str, days: DayReader, entry: Entry) -> str:
    if row[column].casefold() in _NO_DAY:
        return ""
    try:
        if (day := days.read(row[column])) > timezone.localdate():
            raise MienError(f"{day} is in the future.")
    except MienError as error:
        entry.errors.append(f"{column}: {error}")
        return ""
    return day.isoformat()
