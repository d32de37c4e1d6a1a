"""A query as the cells of a table that `check` and `fit` read, and the design to read it with."""

import json
from pathlib import Path
from typing import Any

import tomli_w

from axioms.preferences.acts import Lottery
from axioms.preferences.design import Design
from axioms.support.numbers import fraction_text
from bayescheck.audit.queries import Query, in_order
from bayescheck.audit.scenario import Scenario
from bayescheck.files.disk import FilePath
from bayescheck.files.escaping import printable


def cells(design: Design, query: Query) -> dict[str, str]:
    """`given`, `left` and `right`, written out so that they need no names in the design."""

    def prize(lottery: Lottery) -> Any:
        chances = {str(x): fraction_text(lottery[x]) for x in design.outcomes if x in lottery}
        return chances if len(chances) > 1 else next(iter(chances))

    left, right = ([prize(act[state]) for state in design.states] for act in query[:2])
    given = [str(state) for state in in_order(design, query.event)]
    return {
        "given": "" if len(given) == len(design.states) else json.dumps(given, ensure_ascii=False),
        "left": json.dumps(left, ensure_ascii=False),
        "right": json.dumps(right, ensure_ascii=False),
    }


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def design_beside(transcript: FilePath) -> Path:
    return Path(transcript).with_suffix(".design.toml")


def design_text(scenario: Scenario) -> str:
    """The design as TOML, without the comparisons and columns that are about other answers."""

    def written(value: Any) -> Any:
        return sorted(map(str, value)) if isinstance(value, set | frozenset) else str(value)

    return tomli_w.dumps(json.loads(json.dumps(scenario.data, default=written)))
