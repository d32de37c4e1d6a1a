"""A study's page, with what only it needs worked out: each answer's assessment, and reasons."""

from bayescheck.analysis.reasons import reason_for
from bayescheck.records.power import Power
from bayescheck.records.study import StudyRecord
from bayescheck.report.refutation import reason_in_words
from bayescheck.report.sections import Section
from bayescheck.report.study_page import study_page
from bayescheck.report.study_tables import with_answers
from bayescheck.study.answers import answers_of
from representations.theories.bayes.verdict import VIOLATED

_MOST_SOLVED = 5000  # distinct answers that are put to the solver, at about a millisecond each
_FEW = 8  # answers, up to which a whole family may have one reason that fits in a sentence


def page_sections(record: StudyRecord, random: Power | None) -> list[Section]:
    listed = with_answers(record.subjects).values()
    subjects, distances = [each.subject for each in listed], [each.distance for each in listed]
    reasons = {
        each: reason_in_words(
            reason_for(each.subject, [*range(1, len(each.subject.answer_of) + 1)])
        )
        for each in listed
        if each.verdict == VIOLATED and len(each.subject.codes) <= _FEW
    }
    return study_page(record, answers_of(subjects, distances, _MOST_SOLVED), random, reasons)
