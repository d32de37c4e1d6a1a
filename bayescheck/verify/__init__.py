"""The independent verifier. It computes with `fractions` alone and shares no code with the search.

`premises` reads the family, `representation` checks a model, and `refutation` a proof that there is
none, in the unknowns that `theories` gives each theory.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from axioms.preferences.family import Family
from axioms.support.errors import InputError
from bayescheck.verify.noise import check_noise
from bayescheck.verify.premises import Premises, Rejected, number, require
from bayescheck.verify.representation import check_representation
from bayescheck.verify.theories import check_refutation, check_theory

FORMAT = "bayescheck-proof"
VERSION, THEORIES_VERSION = 1, 2  # the later only if a proof names a theory or has multiples


@dataclass(frozen=True)
class Verification:
    """Whether the evidence proves the verdicts that it claims and, if not, why not.

    `theories` has the verdict claimed for each theory that the proof names. `verdict` is the one on
    Bayes, and None in a proof about other theories alone. `beyond_noise` is the confidence with
    which the answers were shown to be violated beyond noise, if that was checked.
    """

    valid: bool
    verdict: str | None
    reason: str | None = None
    theories: Mapping[str, str] = field(default_factory=dict)
    beyond_noise: Fraction | None = None

    def __bool__(self) -> bool:
        return self.valid


def verify(
    family: Family, document: Mapping[str, Any], subject: Any = None, untied: Family | None = None
) -> Verification:
    """`subject` has the answers behind the family, and `untied` is how other theories read them."""
    require_known_format(document)
    verdict, under, claims, confidence = document.get("verdict"), "", {}, None
    try:
        premises, others = Premises(family), Premises(untied or family)
        is_its_own = document["family"] in (fingerprint(each) for each in (family, others.family))
        require(is_its_own, "it was made for another family")
        theories = document.get("theories", {}) if document["version"] == THEORIES_VERSION else {}
        claims = {name: str(evidence["verdict"]) for name, evidence in theories.items()}
        if "verdict" in document or not claims:
            _check_bayes(premises, document)
        if "noise" in document and subject is not None:
            check_noise(subject, document["noise"])
            confidence = number(document["noise"]["confidence"])
        for name, evidence in theories.items():
            under = f"under {name}, "
            check_theory(premises if name == "bayesian" else others, name, evidence)
    except Rejected as error:
        return Verification(False, str(verdict), f"{under}{error}", claims)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        reason = f"{under}it is malformed ({type(error).__name__}: {str(error)[:80]})"
        return Verification(False, str(verdict), reason, claims)
    return Verification(True, verdict, None, claims, confidence)


def _check_bayes(premises: Premises, document: Mapping[str, Any]) -> None:
    verdict = document.get("verdict")
    require(verdict in ("bayesian", "bayesian-if-null", "violated"), "it claims no verdict")
    if verdict != "violated":
        check_representation(premises, document["representation"], verdict != "bayesian")
    if verdict != "bayesian":
        check_refutation(premises, document["steps"], nulls_allowed=verdict == "violated")


def require_known_format(document: Any) -> None:
    if not isinstance(document, Mapping) or document.get("format") != FORMAT:
        raise InputError(
            "this is not a proof file. Make one with: bayescheck check FAMILY --proof FILE"
        )
    if document.get("version") not in (VERSION, THEORIES_VERSION):
        raise InputError(
            f"this release reads proofs of versions {VERSION} and {THEORIES_VERSION}, "
            f"not {document.get('version')}."
        )


def fingerprint(family: Family) -> str:
    """A digest of the comparisons as written. It catches mix-ups; soundness does not rest on it."""
    return hashlib.sha256("\n".join(map(str, family)).encode(errors="replace")).hexdigest()
