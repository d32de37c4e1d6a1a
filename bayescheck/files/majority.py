"""One answer to each question that a subject was asked several times."""

from collections import Counter
from dataclasses import replace
from statistics import median
from typing import Any

from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Reply, Subject


def by_majority(study: Study) -> Study:
    """Keep the commonest answer to each question, or the median belief. A draw keeps none."""
    merged = list(map(_merged, study))
    silent = [each.answering(each.given) for each in merged if not len(each.codes)]
    kept = [each for each in merged if len(each.codes)]
    return replace(study, subjects=kept, unanswered=study.unanswered + silent)


def _merged(subject: Subject) -> Subject:
    asked: dict[Any, list[int]] = {}
    for place, reply in enumerate(subject.replies):
        asked.setdefault(reply.question.meaning, []).append(place)
    kept: dict[int, Reply] = {}
    for places in asked.values():
        replies = subject.replies[places]
        if replies[0].stated is not None:
            kept[places[0]] = replies[0].question.stating(median(reply.stated for reply in replies))
            continue
        (winner, votes), *others = Counter(reply.meaning for reply in replies).most_common(2)
        if not others or votes > others[0][1]:
            place = next(place for place in places if subject.replies[place].meaning == winner)
            kept[place] = subject.replies[place]
    places = sorted(kept)
    return replace(
        subject.answering([kept[place] for place in places]),
        rows=subject.rows[places],
        columns=None if subject.columns is None else subject.columns[places],
        files=None if subject.files is None else subject.files[places],
        voters=subject.voters,
        missing=subject.missing,
        given=subject.replies,
    )
