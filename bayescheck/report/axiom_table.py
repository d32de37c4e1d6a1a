"""The axioms in one table: which demands can be met together, and which have a direct witness."""

from collections.abc import Collection, Iterator

from axioms.registry import AXIOMS, STATUSES
from bayescheck.records.study import Summary
from bayescheck.records.subject import Record
from bayescheck.report.sections import Grid, Section
from representations.theories.bayes.ladder import RUNGS
from representations.theories.bayes.verdict import IF_NULL, UNDECIDED

_NARROW = "narrow"
_ROWS = {
    **{name: AXIOMS[name] for name in RUNGS[1:]},
    _NARROW: "- its narrow form",
    RUNGS[0]: "Expected utility at each event",
    **{name: f"- {title}" for name, title in AXIOMS.items() if name not in RUNGS},
}
_ORDER = (
    "The demands add up: expected utility at each event comes first, then the top three in order. "
    "A direct witness is a few comparisons that break one axiom by themselves; a demand can fail "
    "without one. The narrow form is for acts that agree off the event."
)
_NOTES = {
    "untested": "Untested is not a pass: no answers to these pairs could have given a witness.",
    "unclear": "Unclear is not a pass: answers that contradict each other bear on that axiom.",
}


def axiom_section(record: Record) -> Section:
    statuses = {name: finding.status for name, finding in record.axioms.items()}
    statuses[_NARROW] = record.axioms["dynamic_consistency"].narrow_status or ""
    rows: list[tuple[str, ...]] = []
    for name, title in _ROWS.items():
        # "Holds" beside a demand that is not met would read as a contradiction.
        rung = RUNGS[-1] if name == _NARROW else name if name in RUNGS else RUNGS[0]
        witness = {
            "violated": "found: violated",
            "holds": "none: holds" if record.can_meet(rung) else "none found",
            "untested": "none: untested",
        }
        status = statuses.get(name, "")
        rows.append((title, _demand(record, name), witness.get(status, status)))
    header = ("", "can be met with those before it", "direct witness")
    return Section("Axioms", [Grid(rows, header), *_notes(statuses.values())])


def axiom_counts(summary: Summary) -> Section:
    counts = {**summary.axioms, _NARROW: summary.narrow}
    headings = {"violated": "witness found", "holds": "none found"}
    statuses = [s for s in STATUSES if s in headings or any(n[s] for n in counts.values())]
    rows: list[tuple[str, ...]] = [
        (
            title,
            f"{summary.fails_at[name]:,}" if name in RUNGS else "",
            *(f"{counts[name][status]:,}" if name in counts else "" for status in statuses),
        )
        for name, title in _ROWS.items()
    ]
    header = ("", "first demand to fail", *(headings.get(s, s) for s in statuses))
    parts: list[str | Grid] = [Grid(rows, header), *_notes(statuses)]
    if unsettled := summary.fails_at.get(UNDECIDED):
        parts.append(f"For {unsettled:,} of the violated, the first demand to fail was not found.")
    return Section("Axioms, in numbers of families", parts)


def _demand(record: Record, name: str) -> str:
    if name not in RUNGS:
        return ""
    if record.can_meet(name):
        return "only with a null event" if (record.verdict, name) == (IF_NULL, RUNGS[-1]) else "yes"
    if record.can_meet(name) is None:
        return UNDECIDED
    if record.fails_at == UNDECIDED:
        return "no"
    return "no: fails here" if name == record.fails_at else "no: an earlier one fails"


def _notes(statuses: Collection[str]) -> Iterator[str]:
    yield _ORDER
    yield from (note for status, note in _NOTES.items() if status in statuses)
