"""What a page adds to a study's report: its charts, and every subject and answer."""

from collections.abc import Iterable, Mapping

from bayescheck.records.answers import Answer
from bayescheck.records.power import Power
from bayescheck.records.study import StudyRecord
from bayescheck.records.subject import Record
from bayescheck.report.sections import Section
from bayescheck.report.study_charts import arms_chart, distance_chart
from bayescheck.report.study_outline import study_outline
from bayescheck.report.study_tables import MOST_ANSWERS, has_every_answer, study_table

_KEY = (
    'An answer is "not Bayesian" by itself if no Bayesian who meets the assumptions gives it, '
    "whatever else they answer. Rows have their numbers in the table that was read."
)
_DROPPED = (
    ' Without the "dropped" answers the rest are Bayesian, though other sets may serve as well.'
)


def study_page(
    record: StudyRecord,
    answers: Iterable[Answer],
    random: Power | None,
    reasons: Mapping[Record, str | None],
) -> list[Section]:
    """The chart of distances has the `random` responders, if their distances are known."""
    verdicts, *rest = study_outline(record)
    table = study_table(record.subjects, answers, reasons)
    distances = [each.distance for each in record.subjects if each.distance]
    has_distances = len(distances) == len(record.subjects)
    charts = [distance_chart(distances, random, record.study)] if has_distances else []
    charts += [arms_chart(record.treatments)] if record.treatments else []
    key = _KEY + (_DROPPED if has_distances else " The answers to drop were not worked out.")
    if not all(each.exact for each in distances):
        key += ' Where "to drop" is a range the search stopped short, and fewer than those may do.'
    if not has_every_answer(record.subjects):
        key += (
            f" There are over {MOST_ANSWERS:,} answers, so only those at fault are listed; "
            "--answers saves them all."
        )
    return [
        verdicts,
        *[Section("At a glance", charts)] * bool(charts),
        *rest,
        Section("Every subject and answer", [table, key]),
    ]
