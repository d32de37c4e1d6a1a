"""A study's results as a tidy table, with a row for each subject."""

from collections.abc import Sequence
from typing import Any

from bayescheck.analysis.result import Result
from bayescheck.files.escaping import csv_text


def tidy_row(result: Result) -> dict[str, Any]:
    subject, retest, slack = result.subject, result.subject.retest, result.slack
    distance = result.known_distance
    row = {
        "verdict": result.verdict,
        "fails_at": result.fails_at,
        "distance_lower": distance and distance.lower,
        "distance_upper": distance and distance.upper,
        **{name: finding.status for name, finding in result.axioms.items()},
        "narrow": result.axioms["dynamic_consistency"].narrow,
        "answers": len(subject.replies),
        "missing": subject.missing,
        "retest_pairs": retest.pairs if retest else 0,
        "retest_rate": retest and float(retest.rate),
        "drop_rows": distance and " ".join(map(str, rows_of(result, distance.drop))),
        "slack": None if slack is None or slack.upper is None else float(slack.upper),
        "other_prior": result.other_prior and result.other_prior.verdict,
    }
    return {
        f"group_{key}" if key in row else key: value for key, value in result.group.items()
    } | row


def tidy_csv(results: Sequence[Result]) -> str:
    rows = [tidy_row(result) for result in results]
    return csv_text([*map(list, rows[:1]), *(row.values() for row in rows)])


def rows_of(result: Result, numbers: list[int]) -> list[int]:
    """The table rows that these comparisons came from."""
    return list(dict.fromkeys(filter(None, (result.family[number - 1].row for number in numbers))))
