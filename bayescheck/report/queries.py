"""A user's own questions about what the data identify, and their answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from axioms.support.errors import located, quoted
from bayescheck.analysis.result import Result
from bayescheck.report.data import range_data, representation_data
from bayescheck.report.sections import Grid, Section
from bayescheck.report.wording import listed, number_text, range_text

if TYPE_CHECKING:
    from bayescheck.analysis.identified import Implication
    from representations.diagnostics.ranges import Range


@dataclass(frozen=True)
class Queries:
    """Answers by question. They are None when there is no representation to ask about."""

    ranges: dict[str, "Range | None"]
    implications: dict[str, "Implication | None"]

    @classmethod
    def ask(
        cls, result: Result, ranges: Sequence[str], comparisons: Sequence[str], seconds: float
    ) -> "Queries":
        answers = cls(dict.fromkeys(ranges), dict.fromkeys(comparisons))
        for text in ranges if result.representation else ():
            with located(f"--range {quoted(text)}"):
                if outcome := re.fullmatch(r"u\((.*)\)", text.strip()):
                    answers.ranges[text] = result.identified.utility(outcome[1], seconds=seconds)
                else:
                    event, bar, given = re.sub(r"^\s*[Pμ]\((.*)\)\s*$", r"\1", text).partition("|")
                    answers.ranges[text] = result.identified.probability(
                        event, given if bar else None, seconds=seconds
                    )
        for text in comparisons if result.representation else ():
            with located("--implies"):
                answers.implications[text] = result.identified.implies(text, seconds)
        return answers

    def data(self) -> dict[str, Any]:
        ranges = {text: found and range_data(found) for text, found in self.ranges.items()}
        implications = {
            text: None
            if found is None
            else {"holds": found.holds, "counterexample": representation_data(found.counterexample)}
            for text, found in self.implications.items()
        }
        return {
            key: value for key, value in (("range", ranges), ("implies", implications)) if value
        }

    def sections(self) -> list[Section]:
        rows = [(text, _range(found)) for text, found in self.ranges.items()]
        rows += [(text, _implication(found)) for text, found in self.implications.items()]
        return [Section("Your questions", [Grid([*rows])])] if rows else []


_NOTHING = "there is no representation to ask about"


def _range(found: "Range | None") -> str:
    if found is None:
        return _NOTHING
    return range_text(found) + (f" at {number_text(found.outer.low)}" if found.pinned else "")


def _implication(found: "Implication | None") -> str:
    if found is None:
        return _NOTHING
    if found.counterexample is None:
        return "implied: every representation agrees" if found else "undecided: time ran out"
    example = found.counterexample
    utility = listed(f"u({x}) = {number_text(value)}" for x, value in example.utility.items())
    prior = listed(f"P({state}) = {number_text(value)}" for state, value in example.prior.items())
    return f"not implied: {utility} and {prior} fit the data and disagree"
