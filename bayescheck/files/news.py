"""News that sits in a column which the design does not read. Ignoring it reverses verdicts."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from axioms.preferences.design import Design
from axioms.support.errors import InputError, quoted
from bayescheck.files.cells import is_missing
from bayescheck.files.draws import listed
from bayescheck.files.tables.table import Table, folded, label

_LIKE_NEWS = re.compile(r"(?<![a-z])(news|given|told|info|signal|seen|shown|reveal|observ|eviden)")
_LIKE_DRAWS = re.compile(r"(?<![a-z])(draw|ball|chip|bead|sample|sequence|colou?r|cue)")


def require_spelled_right(table: Table, unread: list[str]) -> None:
    """For a table with no column "given"."""
    names = {folded(name): name for name in unread}
    for close in get_close_matches("given", names, n=1, cutoff=0.75):
        question = _question(names[close], f"given = {quoted(names[close])}", "columns")
        raise table.blamed(InputError(f'there is no column "given". Does {question}'))


def require_no_news(
    table: Table, unread: list[str], design: Design, signals: Collection[str]
) -> None:
    """For answers of which none was read as following any news."""
    states = len(design.states)
    starts = {*design.hypotheses, *(name for name, _ in design.assumptions.settings)}
    events = {folded(name) for name in design.events.names[1:] if name not in starts}
    unions = events.intersection(map(folded, design.events.names[states + 1 :]))
    suspects = []
    for name in unread:
        is_named = bool(_LIKE_NEWS.search(folded(name)))
        if not (is_named or unions or signals):
            continue
        cells = {folded(label(cell)) for cell in table.noted(name).values}
        cells = {cell for cell in cells if not is_missing(cell)}
        if signals:
            is_named |= bool(_LIKE_DRAWS.search(folded(name))) or _counts_one(name, signals)
        if cells and signals and all(listed(cell, list(signals)) for cell in cells):
            suspects.append((not is_named, name, "seen"))
        elif cells and cells <= events and (is_named or cells & unions):
            suspects.append((not is_named, name, "given"))
        elif cells - {"0"} and is_named and (signals or cells & events):
            suspects.append((True, name, "seen" if signals else "given"))
    if suspects:
        _, name, role = min(suspects, key=lambda suspect: suspect[0])
        block = "signals" if role == "seen" else "columns"
        question = _question(name, f"{role} = {quoted(name)}", block)
        raise table.blamed(InputError(f"no answer follows any news. Does {question}"))


def _counts_one(name: str, signals: Collection[str]) -> bool:
    return any(len(signal) > 2 and folded(signal) in folded(name) for signal in signals)


def _question(name: str, line: str, block: str) -> str:
    return (
        f"the column {quoted(name)} hold what subjects had learned? If so, write {line} under "
        f'[{block}] in the design. If not, write given = {{ value = "" }} under [columns].'
    )
