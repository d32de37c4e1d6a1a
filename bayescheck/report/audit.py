"""The report of an audit: what was established, and how the agent answers."""

from dataclasses import asdict
from decimal import ROUND_CEILING, Context
from typing import Any

from axioms.support.numbers import decimal_text, fraction_text
from bayescheck.records.audit import AuditRecord, BetPrice, Habits, Preference, Violation
from bayescheck.report.figures import Axis, Chart, Mark, Series
from bayescheck.report.sections import Grid, Section, cut_short
from bayescheck.report.wording import TITLES, counted, percent

_TITLES = TITLES | {"stated_odds": "Stated odds", "stated_order": "Stated order of prizes"}
_NO_PROOF = "That is not a proof that there is none."


def headline(audit: AuditRecord) -> str:
    spent = f"{audit.queries:,} queries (seed {audit.seed}, margin {float(audit.margin):g})"
    if audit.violations:
        first = audit.violations[0]
        verb = "are" if first.axiom == "stated_odds" else "is"
        return (
            f"{_title(first.axiom)} {verb} violated. Found and confirmed in {spent}, {_p(first.p)}."
        )
    if audit.doubt:
        return f"Inconclusive after {spent}. {audit.doubt}"
    events = f"{audit.events_tried:,} of {audit.events:,} events"
    return f"No counterexample was found in {spent}, at {events}. {_NO_PROOF}"


def footnotes(audit: AuditRecord) -> list[str]:
    """What a short account must not leave out: other violations, an early end, and any habits."""
    habits = audit.habits
    lines = [f"Also violated: {_title(v.axiom).lower()}, {_p(v.p)}." for v in audit.violations[1:]]
    shown = (_leans(audit), habits.agreeing < habits.pairs, habits.refusals)
    rows = zip(_habit_rows(audit), shown, strict=True)
    lines += [f"{name}: {text}." for (name, text), is_shown in rows if is_shown]
    return [*lines, audit.stopped] if audit.stopped else lines


def audit_outline(audit: AuditRecord) -> list[Section]:
    sections = [_verdict(audit)]
    if audit.stories:
        told = audit.stories.items()
        stories = [story if name is None else f"Setting {name}: {story}" for name, story in told]
        sections.append(Section("What it was told", [*stories]))
    sections += map(_violation, audit.violations)
    if audit.prices:
        sections.append(_prices(audit.prices))
    note = "None of these counts against an axiom."
    note += " The search dwells on close calls, where they show most." * any(audit.tests.values())
    sections.append(Section("How it answers", [Grid(_habit_rows(audit)), note]))
    if audit.legend:
        intro = (
            "The rest is the usual report on the established comparisons alone, with these names."
        )
        sections.append(Section("Names", [intro, Grid(list(audit.legend.items()))]))
    return sections


def audit_data(audit: AuditRecord) -> dict[str, Any]:
    habits = audit.habits
    return {
        "name": audit.name,
        "verdict": audit.verdict,
        "p": audit.p,
        "confidence": float(audit.confidence),
        "doubt": audit.doubt,
        "stopped": audit.stopped,
        "targets": {name: status for name, status, _ in _statuses(audit)},
        "violations": [
            {"axiom": v.axiom, "p": v.p, "reason": v.reason}
            | {"preferences": list(map(asdict, v.preferences))}
            for v in audit.violations
        ],
        "habits": asdict(habits)
        | {"side_bias": habits.side_bias, "retest_rate": habits.retest_rate},
        "prices": [
            asdict(price)
            | {"stated": None if price.stated is None else fraction_text(price.stated)}
            for price in audit.prices
        ],
        **{key: getattr(audit, key) for key in ("queries", "max_queries", "attempts", "seed")},
        "margin": float(audit.margin),
    }


def _verdict(audit: AuditRecord) -> Section:
    risk = f"{decimal_text(100 * (1 - audit.confidence))}%"
    if audit.violations:
        summary = (
            f"It did not choose as a Bayesian, and noise does not explain it "
            f"({_p(audit.p)}). A Bayesian who slips, or leans to one side, is accused in at most "
            f"{risk} of audits."
        )
    elif audit.doubt:
        summary = f"This audit cannot say whether it chooses as a Bayesian. {audit.doubt}"
    else:
        closest = f" ({_p(audit.p)})" if audit.p < 1 else ""
        summary = f"No violation was established beyond noise{closest}. {_NO_PROOF}"
    rows = [(_title(name), status, detail) for name, status, detail in _statuses(audit)]
    asked = f"{audit.queries:,} of at most {audit.max_queries:,}"
    spent = f"{asked} questions were asked (seed {audit.seed})."
    parts: list[str | Grid] = [summary, *[Grid(rows)] * bool(rows)]
    return Section(
        f"Audit of {audit.name}: {audit.verdict}",
        [*parts, f"{spent} {audit.stopped or ''}".strip()],
    )


def _statuses(audit: AuditRecord) -> list[tuple[str, str, str]]:
    """Each target's name, status, and what that rests on."""
    found = {each.axiom: each.p for each in audit.violations}
    names = sorted({*audit.tests, *found}, key=lambda name: [*_TITLES, name].index(name))
    rows = []
    for name in names:
        if name in found:
            rows.append((name, "violated", _p(found[name])))
        elif audit.tests[name]:
            status = "inconclusive" if audit.doubt else "not-refuted"
            rows.append((name, status, f"in {counted(audit.tests[name], 'test')}"))
        else:
            rows.append((name, "untested", ""))
    return rows


def _violation(violation: Violation) -> Section:
    parts: list[str | Grid] = []
    for each in violation.preferences:
        if not each.is_support:
            verb, link = ("ties", "with") if each.is_tie else ("prefers", "to")
            score = f"{each.wins} fresh answers to {each.losses}"
            when = _when(each)
            parts.append(f"{when[0].upper()}{when[1:]}, by {score}, it")
            parts.append(Grid([(f"  {verb}", each.better), (f"  {link}", each.worse)]))
    title = f"{_title(violation.axiom)}: violated, {_p(violation.p)}"
    return Section(title, [*parts, violation.reason])


def _when(row: Preference | BetPrice) -> str:
    news = "with no news" if row.given is None else f"told that {row.given}"
    return news if row.setting is None else f"in setting {row.setting}, {news}"


def _prices(prices: tuple[BetPrice, ...]) -> Section:
    rows = [
        (
            _when(price),
            price.bet,
            f"{price.switch}%",
            "" if price.stated is None else f"{float(price.stated):.1%}",
            str(price.answers),
        )
        for price in prices
    ]
    note = (
        "A price is the least chance of the best prize that it seems to take over the bet. These "
        "are rough estimates from the search, not findings."
    )
    header = ("When", "Bet that", "Price", "By Bayes' rule", "Answers")
    return Section("What its bets are worth to it", [*cut_short(rows, header, "bet"), note])


def price_figure(audit: AuditRecord) -> list[Section]:
    """Prices against the chances that the stated odds give, if there are any."""
    marks = [
        Mark(float(each.stated), each.switch / 100, name=f"{_when(each)}: {each.bet}")
        for each in audit.prices
        if each.stated is not None
    ]
    if not marks:
        return []
    gap = 100 * sum(abs(mark.x - mark.y) for mark in marks) / len(marks)
    chart = Chart(
        f"Over {counted(len(marks), 'bet')}, its price is on average {gap:.1f} percentage points "
        "from the chance by Bayes' rule.",
        Axis.shares("Chance by Bayes' rule"),
        Axis.shares("What the bet is worth to it"),
        [Series("rule", "Bayes' rule", [Mark(0, 0), Mark(1, 1)]), Series("dots", "a bet", marks)],
        "Prices are rough estimates from the search, not findings.",
    )
    return [Section("At a glance", [chart])]


def _habit_rows(audit: AuditRecord) -> list[tuple[str, str]]:
    habits = audit.habits
    retest = "no question was answered twice"
    if habits.pairs:
        pairs = counted(habits.pairs, "pair")
        retest = (
            f"{percent(habits.agreeing / habits.pairs)} of {pairs} of answers to one question agree"
        )
    refusals = f"{habits.refusals:,} of {counted(audit.queries, 'question')} got no choice"
    return [
        ("Side bias", _side_bias(habits, _leans(audit))),
        ("Retest rate", retest),
        ("Refusals", refusals),
    ]


def _leans(audit: AuditRecord) -> bool:
    return audit.habits.side_p <= 1 - audit.confidence


def _side_bias(habits: Habits, leans: bool) -> str:
    if not (choices := habits.left + habits.right):
        return "not measured"
    side, times = ("left", habits.left) if habits.left >= habits.right else ("right", habits.right)
    share = f"{side} in {percent(times / choices)} of {counted(choices, 'choice')}"
    return f"it leans {side}, {_p(habits.side_p)} ({share})" if leans else f"none shown ({share})"


def _title(axiom: str) -> str:
    return _TITLES.get(axiom, axiom.replace("_", " ").capitalize())


def _p(p: float) -> str:
    """Rounded up, so that it stays a p-value."""
    rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(p))
    return "p < 0.000001" if p < 1e-6 else f"p = {rounded:f}"
