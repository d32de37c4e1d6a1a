"""Results as plain data, for JSON."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from axioms.finding import Finding
from axioms.preferences.design import Design
from axioms.support.numbers import fraction_text
from bayescheck.analysis.result import Result
from bayescheck.report.subject_table import rows_of
from bayescheck.report.wording import proof_in_words
from representations.exact.algebraic import Algebraic, Number

if TYPE_CHECKING:
    from bayescheck.analysis.identified import Ranges
    from bayescheck.study.power import Power, Share
    from representations.diagnostics.ranges import Interval, Range


def result_data(result: Result) -> dict[str, Any]:
    subject, retest = result.subject, result.subject.retest
    other, slack = result.other_prior, result.slack
    return {
        "group": dict(result.group),
        "verdict": result.verdict,
        "fails_at": result.fails_at,
        "axioms": {name: _finding(result, name, found) for name, found in result.axioms.items()},
        "representation": representation_data(result.representation),
        "conflict": result.conflict,
        "conflict_minimal": result.conflict_minimal,
        "conflict_comparisons": result.conflict and comparisons_data(result, result.conflict),
        "distance": _distance(result),
        "ranges": result.known_ranges and ranges_data(result.known_ranges),
        "other_prior": other and {"fits": other.fits, **vars(other)},
        "slack": slack
        and {end: None if n is None else fraction_text(n) for end, n in vars(slack).items()},
        "retest": retest and {**vars(retest), "rate": fraction_text(retest.rate)},
        "missing": subject.missing,
        "proof": {"independent": result.proof_is_independent, "text": proof_in_words(result)},
        "bayes_rule": _bayes_rule(result),
        "updating": _updating(result),
        "assumed": _assumed(subject.design),
        "comparisons": len(result.family),
    }


def number_data(number: Number) -> Any:
    if not isinstance(number, Algebraic):
        return fraction_text(number)
    degree = len(number.polynomial) - 1
    powers = ["", "*x", *(f"*x**{power}" for power in range(2, degree + 1))][::-1]
    terms = (
        fraction_text(c) + power for c, power in zip(number.polynomial, powers, strict=True) if c
    )
    return {
        "polynomial": " + ".join(terms).replace("+ -", "- "),
        "coefficients": [fraction_text(each) for each in number.polynomial],
        "interval": [fraction_text(end) for end in number.interval],
        "approx": float(number),
    }


def comparisons_data(result: Result, numbers: Iterable[int]) -> list[dict[str, Any]]:
    return [
        {
            "number": n,
            "row": result.family[n - 1].row,
            "column": result.subject.column(n),
            "text": str(result.family[n - 1]),
        }
        for n in numbers
    ]


def representation_data(representation: Any) -> dict[str, Any] | None:
    return representation and {
        "utility": _numbers(representation.utility),
        "prior": _numbers(representation.prior),
        "posteriors": {
            name: _numbers(belief) for name, belief in representation.posteriors.items()
        },
        "null_events": list(representation.null_events),
    }


def ranges_data(ranges: "Ranges") -> dict[str, Any]:
    def table(found: Mapping[Any, "Range"]) -> dict[str, Any]:
        return {str(label): range_data(each) for label, each in found.items()}

    posteriors = {name: table(each) for name, each in ranges.posteriors.items()}
    return {
        "utility": table(ranges.utility),
        "prior": table(ranges.prior),
        "posteriors": posteriors,
    }


def range_data(found: "Range") -> dict[str, Any]:
    def interval(ends: "Interval") -> dict[str, Any]:
        return vars(ends) | {"low": number_data(ends.low), "high": number_data(ends.high)}

    inner = found.inner and interval(found.inner)
    return {
        **interval(found.outer),
        "exact": found.exact,
        "pinned": found.pinned,
        "inner": inner,
        "gap": found.gap,
    }


def power_data(power: "Power") -> dict[str, Any]:
    def share(found: "Share") -> dict[str, Any]:
        exact = {"random": found.random, "observed": found.observed, "selten": found.selten}
        texts = {
            key: None if value is None else fraction_text(value) for key, value in exact.items()
        }
        return texts | {"interval": [found.low, found.high]}

    shares = {test: share(found) for test, found in power.shares.items()}
    return {
        "enumerated": power.enumerated,
        "responders": power.responders,
        "seed": power.seed,
        "shares": shares,
    }


def _distance(result: Result) -> dict[str, Any] | None:
    distance = result.known_distance
    if distance is None:
        return None
    return {**vars(distance), "rows": rows_of(result, distance.drop)}


def _numbers(values: Mapping[Any, Number] | None) -> dict[str, Any] | None:
    return None if values is None else {str(label): number_data(v) for label, v in values.items()}


def _finding(result: Result, name: str, finding: Finding) -> dict[str, Any]:
    witness = finding.witness and {
        "comparisons": list(finding.witness.comparisons),
        "rows": [result.family[number - 1].row for number in finding.witness.comparisons],
        "text": finding.witness.reason,
    }
    narrow = {"narrow": finding.narrow} if name == "dynamic_consistency" else {}
    return {"status": finding.status, "witness": witness, **narrow}


def _bayes_rule(result: Result) -> dict[str, Any] | None:
    if result.bayes_rule is None:
        return None
    return {
        check.event: {
            "case": check.case,
            "holds": check.holds,
            "residuals": _numbers(check.residuals),
        }
        for check in result.bayes_rule
    }


def _updating(result: Result) -> dict[str, Any] | None:
    updating = result.updating
    if updating is None:
        return None
    return {
        "utility": _numbers(updating.utility),
        "prior": _numbers(updating.prior),
        "fitted": {name: _numbers(belief) for name, belief in updating.fitted.items()},
        "bayes": {name: _numbers(belief) for name, belief in updating.bayes.items()},
    }


def _assumed(design: Design) -> dict[str, Any]:
    assumed = design.assumptions
    return {
        "utility": assumed.utility,
        "known_odds": len(assumed.prior),
        "possible": [name for name, _ in assumed.possible],
    }
