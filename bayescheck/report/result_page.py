"""What a page adds to one family's report: its figures, and its comparisons to browse."""

from collections.abc import Iterator
from itertools import islice

from bayescheck.records.subject import FullRecord, Record
from bayescheck.report.drawing import draw
from bayescheck.report.figures import Axis, Chart, Diagrams, Drawing, Mark, Series
from bayescheck.report.hasse import offending
from bayescheck.report.outline import quantities, result_outline
from bayescheck.report.sections import MOST_ROWS, Listing, Section
from bayescheck.report.wording import TITLES, is_informative, range_text

_MOST_EVENTS, _A_SAMPLE = 12, 4  # diagrams: all of so many, or else a few
_MOST_AREA = 700_000  # square pixels of diagrams, which is about a printed page
_MOST_COMPARISONS = 20_000  # beyond which only those at fault are listed


def result_page(record: FullRecord) -> list[Section]:
    sections = result_outline(record, worked=True)
    if chart := record.representation and range_chart(record):
        sections.insert(1, Section("What the answers reveal", [chart]))
    return [*sections, relation_section(record), *_comparisons(record)]


def range_chart(record: FullRecord) -> Chart | None:
    """Each utility and probability whose range was worked out, if there are any to speak of."""
    every = list(islice(quantities(record), 2 * MOST_ROWS))
    known = [each for each in every if each[2] and is_informative(each[2])]
    shown = known[:MOST_ROWS]
    if len(shown) <= 2:  # two utilities are 0 and 1 by definition
        return None
    marks = [
        Mark(float(value), place, float(r.outer.low), float(r.outer.high), name=range_text(r))
        for place, (_, value, r) in enumerate(shown)
    ]
    loose = [(name, found) for name, _, found in shown if not found.pinned]
    finding = f"All representations agree on these {len(shown)} numbers."
    if loose:
        name, found = max(loose, key=lambda e: float(e[1].outer.high) - float(e[1].outer.low))
        finding = f"No range here is wider than that of {name}: {range_text(found)}."
    note = "Utility is scaled from 0 to 1."
    note += " Numbers whose range was not worked out are not drawn." * (len(known) < len(every))
    note += f" Only the first {len(shown)} are drawn." * (len(shown) < len(known))
    series = [Series("spans", "all representations lie within", marks)] * bool(loose)
    return Chart(
        finding,
        Axis.over("Utility or probability", 0, 1),
        Axis.rows([name for name, *_ in shown]),
        [*series, Series("dots", "one example" if loose else "its only value", marks)],
        note,
    )


def relation_section(record: FullRecord) -> Section:
    family, marked = record.family, offending(record)
    cited = set(family.event[list(marked)].tolist())
    events = [event for event, indices in enumerate(family.by_event) if indices.size]
    drawings: dict[int, Drawing] = {}
    most = _MOST_EVENTS if len(events) <= _MOST_EVENTS else _A_SAMPLE
    for event in sorted(events, key=lambda event: event not in cited)[:most]:
        if sum(each.width * each.height for each in drawings.values()) < _MOST_AREA:
            drawings[event] = draw(record, event)
    key = (
        "Arrows run from better acts to worse, and are dashed if weak. Tied acts stand level, and "
        "steps that others imply are left out."
    )
    if marked:
        noun = "row in the table" if family.rows.any() else "comparison's number"
        key += f" A heavy red arrow is in a witness or the conflict, and carries its {noun}."
    if len(drawings) < len(events):
        key += f" These are {len(drawings)} of {len(events):,} events."
    return Section(
        "The relation at each event", [key, Diagrams([drawings[e] for e in sorted(drawings)])]
    )


def witnessed(record: Record) -> dict[int, str]:
    """For each comparison in a witness, by number, the axioms that it is a witness against."""
    titles: dict[int, list[str]] = {}
    for name, finding in record.axioms.items():
        for number in finding.witness.comparisons if finding.witness else ():
            titles.setdefault(number, []).append(TITLES[name].lower())
    return {number: ", ".join(dict.fromkeys(own)) for number, own in titles.items()}


def _comparisons(record: FullRecord) -> Iterator[Section]:
    """Where the sections above had to cut their lists short."""
    family, against = record.family, witnessed(record)
    conflict = set(record.conflict.comparisons if record.conflict else ())
    dropped = set(record.distance.drop if record.distance else ())
    numbers = sorted({*against, *conflict, *dropped})
    if len(family) <= 2 * MOST_ROWS or not (len(numbers) > MOST_ROWS or len(record.subject.codes)):
        return
    is_whole = len(family) <= _MOST_COMPARISONS
    rows = [
        (
            record.subject.place(each.number),
            each.given or "",
            f"{each.left} {each.relation} {each.right}",
            against.get(each.number, ""),
            "conflict" * (each.number in conflict),
            "dropped" * (each.number in dropped),
        )
        for each in (family if is_whole else (family[number - 1] for number in numbers))
    ]
    header = "place", "given", "better act first", "witness against", "conflict", "distance"
    if rows:
        title = "Every comparison" if is_whole else "Every comparison at fault"
        yield Section(title, [Listing(rows, header, name="comparisons")])
