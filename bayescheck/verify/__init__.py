"""The independent verifier. It computes with `fractions` alone and shares no code with the search.

`premises` reads the family, `representation` checks that one exists, `refutation` that none does.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from axioms.preferences.family import Family
from axioms.support.errors import InputError
from bayescheck.verify.premises import Premises, Rejected, require
from bayescheck.verify.refutation import check_refutation
from bayescheck.verify.representation import check_representation

FORMAT, VERSION = "bayescheck-proof", 1


@dataclass(frozen=True)
class Verification:
    """Whether the evidence proves the verdict that it claims and, if not, why not."""

    valid: bool
    verdict: str | None
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.valid


def verify(family: Family, document: Mapping[str, Any]) -> Verification:
    require_known_format(document)
    verdict = document.get("verdict")
    try:
        require(document["family"] == fingerprint(family), "it was made for another family")
        require(verdict in ("bayesian", "bayesian-if-null", "violated"), "it claims no verdict")
        premises = Premises(family)
        if verdict != "violated":
            check_representation(
                premises, document["representation"], nulls_allowed=verdict != "bayesian"
            )
        if verdict != "bayesian":
            check_refutation(premises, document["steps"], nulls_allowed=verdict == "violated")
    except Rejected as error:
        return Verification(False, str(verdict), str(error))
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        return Verification(
            False, str(verdict), f"it is malformed ({type(error).__name__}: {str(error)[:80]})"
        )
    return Verification(True, verdict)


def require_known_format(document: Any) -> None:
    if not isinstance(document, Mapping) or document.get("format") != FORMAT:
        raise InputError(
            "this is not a proof file. Make one with: bayescheck check FAMILY --proof FILE"
        )
    if document.get("version") != VERSION:
        raise InputError(
            f"this release reads proofs of version {VERSION}, not {document.get('version')}."
        )


def fingerprint(family: Family) -> str:
    """A digest of the comparisons as written. It catches mix-ups; soundness does not rest on it."""
    return hashlib.sha256("\n".join(map(str, family)).encode(errors="replace")).hexdigest()
