"""A study's results as a table, with a row for each subject."""

from collections.abc import Sequence
from typing import Any

from bayescheck.files.escaping import csv_text
from bayescheck.records.subject import Record
from bayescheck.report.noise import noise_columns
from bayescheck.report.theories import theory_columns


def subject_row(record: Record) -> dict[str, Any]:
    subject, retest, slack = record.subject, record.subject.retest, record.slack
    distance = record.distance
    row = {
        "verdict": record.verdict,
        "fails_at": record.fails_at,
        "distance_lower": distance and distance.lower,
        "distance_upper": distance and distance.upper,
        **{name: finding.status for name, finding in record.axioms.items()},
        "narrow": record.axioms["dynamic_consistency"].narrow,
        "answers": len(subject.codes),
        "missing": subject.missing,
        "retest_pairs": retest.pairs if retest else 0,
        "retest_rate": retest and float(retest.rate),
        "drop_rows": distance and " ".join(map(str, rows_of(record, distance.drop))),
        "slack": None if slack is None or slack.upper is None else float(slack.upper),
        "other_prior": record.other_prior and record.other_prior.verdict,
        "slack_lower": slack and float(slack.lower),
        "narrow_status": record.axioms["dynamic_consistency"].narrow_status,
        "if_tied": None if record.if_tied is None else record.if_tied.passes,
        "time_limit_reached": record.time_limit_reached,
        **noise_columns(record.noise),
        **theory_columns(record),
    }
    return {
        f"group_{key}" if key in row else key: value for key, value in record.group.items()
    } | row


def subject_csv(records: Sequence[Record]) -> str:
    rows = [subject_row(record) for record in records]
    header = list(dict.fromkeys(key for row in rows for key in row))
    return csv_text([header, *([row.get(key) for key in header] for row in rows)])


def rows_of(record: Record, numbers: list[int]) -> list[int]:
    """The table rows that these comparisons came from."""
    return list(dict.fromkeys(filter(None, (record.family[number - 1].row for number in numbers))))
