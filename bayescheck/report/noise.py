"""What reports say about noise: sections, a subject's line, JSON and CSV."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from axioms.preferences.design import Design
from axioms.preferences.family import Comparison, Family
from axioms.registry import AXIOMS
from bayescheck.records.identified import Ranges
from bayescheck.records.noise import (
    NOT_REFUTED,
    UNTESTED,
    Established,
    Noise,
    RepeatsTest,
    StudyNoise,
    numbers_of,
)
from bayescheck.records.subject import FullRecord, Record
from bayescheck.report.sections import Grid, Section, cut_short
from bayescheck.report.wording import counted, number_text, percent, range_text
from bayescheck.subjects.subject import Subject
from representations.bilinear.proof import is_independent
from representations.theories.assumed import prior_cone, utility_cone
from representations.theories.bayes.representation import Representation
from representations.theories.bayes.verdict import BAYESIAN, UNDECIDED, VIOLATED

_NULL = (
    "The test allows a Bayesian any amount of noise, so long as answers are independent and the "
    "Bayesian answer stays the likeliest (on a price list or for a stated belief, the median)."
)
_POOLED = (
    "Bayesians who differ need not have a Bayesian majority, so it counts against them only where "
    "the design fixes the answer."
)


def p_text(p: float) -> str:
    """To two digits, rounded up, so that a p just above the level never reads as the level."""
    if p < 1e-4:
        return "p < 0.0001"
    scale = 10 ** (1 - math.floor(math.log10(p)))
    return f"p = {math.ceil(round(p * scale, 9)) / scale:g}"


def confidence_text(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def noise_phrases(record: Record) -> list[str]:
    """For a subject's line."""
    noise = record.noise
    if noise.p is None or record.verdict == BAYESIAN:
        return ["noise undecided"] * (noise.verdict == UNDECIDED)
    return [f"{'beyond' if noise.verdict == VIOLATED else 'may be'} noise ({p_text(noise.p)})"]


def noise_sections(record: FullRecord) -> Iterator[Section]:
    noise, subject, test = record.noise, record.subject, record.noise.repeats
    # That there are too few repeats matters only to someone who was asked them and failed.
    is_wanted = test.tested or (test.repeated and subject.retest and record.verdict == VIOLATED)
    parts = [*(_on_repeats(noise, subject) if is_wanted else ()), *_on_slips(noise)]
    if parts:
        title = f"Beyond noise: {_verdict_text(noise)}" if is_wanted or noise.rate else "Error rate"
        yield Section(title, parts)
    for name, witness in test.witnesses.items():
        table = _votes_table(test, test.against(name), subject)
        yield Section(f"{AXIOMS[name]}: violated beyond noise", [*table, witness.reason])
    if noise.theories:
        rows = [(name, _verdict_text(each)) for name, each in noise.theories.items()]
        yield Section("Other theories, beyond noise", [Grid(rows)])
    if noise.ranges:
        yield from _confidence_sets(noise, noise.ranges, subject.design)
    if record.nearest and record.distance and record.distance.upper:
        yield from _nearest(record.nearest, record.distance.exact, subject.design)


def _left_open(
    design: Design, utility: Mapping[Any, Any], beliefs: Mapping[Any, Any]
) -> Iterator[tuple[str, Any]]:
    """Name these numbers, but for those of a utility or a prior that the design fixes."""
    if utility_cone(design, assumed=True).size > 1 or design.order is None:
        yield from ((f"u({outcome})", each) for outcome, each in utility.items())
    if prior_cone(design.assumptions, len(design.states)).size > 1:
        for given, belief in beliefs.items():
            news = "" if given is None else f" | {given}"
            yield from ((f"P({label}{news})", each) for label, each in belief.items())


def _confidence_sets(noise: Noise, ranges: Ranges, design: Design) -> Iterator[Section]:
    beliefs: dict[Any, Any] = {None: ranges.prior, **ranges.posteriors}
    found = _left_open(design, ranges.utility, beliefs)
    rows = [(name, number_text(r.outer.low) if r.pinned else range_text(r)) for name, r in found]
    note = (
        "These are the ranges of the established comparisons. If the subject is a noisy Bayesian "
        "who gave each piece of news some chance, all hold together with that confidence."
    )
    if rows:
        confidence = confidence_text(noise.confidence)
        title = f"Utility and beliefs, allowing for noise ({confidence} confidence)"
        yield Section(title, [*cut_short(rows, None, "row"), note])


def _nearest(nearest: Representation, is_exact: bool, design: Design) -> Iterator[Section]:
    hypotheses = {name: design.event(name) for name in design.hypotheses}
    everywhere = [(None, nearest.prior), *nearest.posteriors.items()]
    beliefs = {
        given: {name: sum(belief.get(s, 0) for s in states) for name, states in hypotheses.items()}
        or belief
        for given, belief in everywhere
        if len(belief) > 1 and not (given is None and hypotheses and design.assumptions.settings)
    }
    rows = [(name, number_text(n)) for name, n in _left_open(design, nearest.utility, beliefs)]
    note = (
        "This is one representation of the answers that are kept. Others may fit them too, and so "
        "may others again if a different set is dropped."
    )
    if rows:
        title = "The nearest Bayesian" + " found" * (not is_exact)
        yield Section(title, [*cut_short(rows, None, "row"), note])


def study_noise_sections(found: StudyNoise) -> Iterator[Section]:
    everyone, total = found.everyone, sum(found.verdicts.values())
    confidence, test = confidence_text(everyone.confidence), everyone.repeats
    if found.verdicts[UNTESTED] < total:
        rows = [(name, f"{n:,}", percent(n / total)) for name, n in found.verdicts.items()]
        by_chance = (
            "Each family is tested by itself, so of noisy Bayesians up to "
            f"{confidence_text(1 - everyone.confidence)} are expected to be violated by chance."
        )
        null = [_NULL] * bool(found.repeating) + [_rate_null(everyone)] * bool(everyone.rate)
        yield Section(f"Beyond noise, with {confidence} confidence", [Grid(rows), *null, by_chance])
    elif found.repeating:
        note = (
            "No family's repeated answers could have established a violation. If each repeated "
            f"question had {found.votes_needed} answers, unanimous ones would be established."
        )
        yield Section("Beyond noise: untested", [note])
    parts = list(_on_repeats(everyone, None)) if test.verdict != UNTESTED else []
    if parts or everyone.slips or everyone.rate:
        title = "All subjects together"
        if everyone.verdict != UNTESTED:
            title += f", beyond noise: {_verdict_text(everyone)}"
        yield Section(title, [*parts, *_on_slips(everyone)])


def noise_data(noise: Noise, subject: Subject | None) -> dict[str, Any]:
    test = noise.repeats
    return {
        "verdict": noise.verdict,
        "p": noise.p,
        "confidence": noise.confidence,
        "conflict": noise.conflict if subject else None,
        "least_error_rate": noise.least_error_rate,
        "repeats": {
            "verdict": test.verdict,
            "p": test.p,
            "repeated": test.repeated,
            "tested": test.tested,
            "voters": test.voters,
            "established": _established_data(test, list(test.established), subject),
            "conflict": _established_data(test, test.in_conflict, subject) or None,
            "independent": test.refutation and is_independent(test.refutation),
        },
        "axioms": {
            name: {"comparisons": numbers_of(test.against(name)), "text": witness.reason}
            for name, witness in test.witnesses.items()
        },
        "error_rate": noise.rate and vars(noise.rate),
        "theories": {
            name: {
                "verdict": each.verdict,
                "p": each.p,
                "conflict": numbers_of(each.in_conflict) or None,
            }
            for name, each in noise.theories.items()
        },
    }


def noise_columns(noise: Noise) -> Mapping[str, Any]:
    """For the table of subjects."""
    return {"noise": noise.verdict, "noise_p": noise.p, "least_error_rate": noise.least_error_rate}


def _verdict_text(test: Noise | RepeatsTest) -> str:
    return test.verdict if test.p is None else f"{test.verdict} ({p_text(test.p)})"


def _on_repeats(noise: Noise, subject: Subject | None) -> Iterator[str | Grid]:
    test, confidence = noise.repeats, confidence_text(noise.confidence)
    is_pooled = test.voters > 1
    if noise.rate and UNTESTED not in (noise.rate.verdict, test.verdict):
        yield (
            "This joins two tests, by doubling the smaller p: one of the error rate, and one of "
            f"the {'votes' if is_pooled else 'repeats'}, which alone is {_verdict_text(test)}."
        )
    if is_pooled:
        yield f"Each of {test.voters:,} subjects has one vote on each question they were asked."
    if not test.tested:
        yield (
            f"No question has enough {'votes' if is_pooled else 'repeats'} to establish an answer "
            f"with {confidence} confidence. {test.votes_needed} unanimous answers to each would."
        )
        return
    if test.verdict == UNTESTED:
        yield (
            f"No answers to the {counted(test.tested, 'question')} with enough "
            f"{'votes' if is_pooled else 'repeats'} could have established a violation."
        )
    else:
        outcome = {
            VIOLATED: "No Bayesian makes "
            + (
                "this one:"
                if len(test.conflict) == 1
                else "all of these:"
                if test.conflict
                else "them all."
            ),
            NOT_REFUTED: (
                "Each is possible for a Bayesian" if is_pooled else "A Bayesian could make them all"
            )
            + ", which does not show that the rest is only noise.",
            UNDECIDED: "Time ran out before they were decided.",
        }[test.verdict]
        yield (
            f"With {confidence} confidence, the answers to {counted(test.tested, 'question')} "
            f"establish {counted(len(test.established), 'comparison')}. "
            f"{outcome if test.established else 'The answers are too mixed to refute anything.'}"
        )
        if test.conflict:
            yield from _votes_table(test, test.in_conflict, None if is_pooled else subject)
    if is_pooled:
        yield _POOLED
    if test.verdict != UNTESTED:
        yield _NULL


def _on_slips(noise: Noise) -> Iterator[str]:
    if noise.slips and noise.least_error_rate:
        least = math.floor(1000 * noise.least_error_rate) / 1000
        yield (
            f"To be Bayesian, at least {noise.slips:,} of {counted(noise.answers or 0, 'answer')} "
            "must be slips."
            + (
                f" If slips are independent, the error rate is at least {percent(least)}, with "
                f"{confidence_text(noise.confidence)} confidence."
                if least
                else ""
            )
        )
    if (rate := noise.rate) is not None:
        p = "" if rate.p is None else f" ({p_text(rate.p)})"
        yield f"An error rate of at most {confidence_text(rate.error_rate)}: {rate.verdict}{p}."


def _rate_null(noise: Noise) -> str:
    rate = confidence_text(noise.rate.error_rate) if noise.rate else ""
    return f"The distance is tested against independent slips on at most {rate} of answers."


def _comparisons(test: RepeatsTest, some: list[Established]) -> list[Comparison]:
    return list(Family(test.family.design, [e.link for e in some])) if test.family else []


def _votes_table(
    test: RepeatsTest, some: list[Established], subject: Subject | None
) -> list[str | Grid]:
    rows = [
        (
            *([subject.place(each.number) if each.number else ""] if subject else []),
            "before any news" if said.given is None else f"given {said.given}",
            f"{said.left} {said.relation} {said.right}",
            f"{each.agreeing:,} of {counted(each.votes, 'vote' if test.voters > 1 else 'answer')}",
        )
        for each, said in zip(some, _comparisons(test, some), strict=True)
    ]
    return cut_short(rows, None, "comparison")


def _established_data(
    test: RepeatsTest, some: list[Established], subject: Subject | None
) -> list[dict[str, Any]]:
    return [
        {
            "number": each.number if subject else None,
            "row": subject.family[each.number - 1].row if subject and each.number else None,
            "text": str(said),
            "agreeing": each.agreeing,
            "votes": each.votes,
            "p": each.p,
        }
        for each, said in zip(some, _comparisons(test, some), strict=True)
    ]
