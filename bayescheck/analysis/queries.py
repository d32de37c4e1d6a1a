"""The questions of `--range` and `--implies`."""

import re
from collections.abc import Iterable

from axioms.preferences.design import Design
from axioms.preferences.family import read_comparisons
from axioms.support.errors import located, quoted, unknown
from bayescheck.analysis.identified import Identified
from bayescheck.records.identified import Queries
from representations.diagnostics.ranges import Range


def require_answerable(design: Design, ranges: Iterable[str], comparisons: Iterable[str]) -> None:
    """Refuse a question with an unknown name, before any work is done."""
    for text in ranges:
        with located(f"--range {quoted(text)}"):
            if (outcome := _outcome(text)) is None:
                for event in _events(text):
                    design.states_of(event)
            elif design.outcome_number(outcome) is None:
                raise unknown("outcome", outcome, design.outcomes)
    with located("--implies"):
        read_comparisons(design.copy(), comparisons)


def answer(data: Identified | None, ranges: Iterable[str], comparisons: Iterable[str]) -> Queries:
    return Queries(
        {text: _range(data, text) if data else None for text in ranges},
        {text: data.implies(text) if data else None for text in comparisons},
    )


def _range(data: Identified, text: str) -> Range:
    outcome = _outcome(text)
    return data.probability(*_events(text)) if outcome is None else data.utility(outcome)


def _outcome(text: str) -> str | None:
    found = re.fullmatch(r"u\((.*)\)", text.strip())
    return found[1] if found else None


def _events(text: str) -> tuple[str, str | None]:
    """B and A, from "B | A" or "P(B | A)"."""
    event, bar, given = re.sub(r"^\s*[Pμ]\((.*)\)\s*$", r"\1", text).partition("|")
    return event, given if bar else None
