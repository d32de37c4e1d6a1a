"""Proof files: the evidence for a verdict, as versioned JSON that `verify` checks."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from axioms.preferences.family import Family
from axioms.support.arrays import Array
from axioms.support.errors import InputError, located
from axioms.support.numbers import exact, fraction_text
from bayescheck import verify
from bayescheck.files.disk import FilePath
from bayescheck.files.documents import read_document
from bayescheck.files.writing import write_file
from bayescheck.subjects.forced import untied
from bayescheck.subjects.subject import Subject
from representations.bilinear.proof import BeliefForm, Leaf, Multiples, Proof, Split, Worst
from representations.exact.algebraic import Algebraic, Number
from representations.theories.bayes.representation import Representation
from representations.theories.bayes.verdict import IF_NULL, VIOLATED
from representations.theories.steps import flattened, with_numbers_as


class Proved(Protocol):
    @property
    def proof(self) -> dict[str, Any]: ...


def save_proof(results: Proved | Iterable[Proved], path: FilePath) -> None:
    """Write the evidence for a verdict as JSON, for `verify_proof` or `bayescheck verify`.

    Args:
        results: A result, one theory's result, or a study's results, which make a list.
        path: The file to write.

    >>> import bayescheck, pathlib, tempfile
    >>> family = bayescheck.from_comparisons(["any"], [0, 1], ["1 > 0"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_proof(bayescheck.check(family), path := pathlib.Path(folder, "proof.json"))
    ...     verify_proof(family, path).valid
    True
    """
    data = [each.proof for each in results] if isinstance(results, Iterable) else results.proof
    write_file(path, json.dumps(data, indent=1 if isinstance(data, dict) else None) + "\n")


def verify_proof(
    family: Family | Subject, proof: FilePath | Mapping[str, Any]
) -> verify.Verification:
    """Check saved evidence, or `result.proof`, with none of the search's code.

    The answer has `.valid`, `.verdict`, `.theories` and, if it is not valid, a `.reason`.

    Args:
        family: A family, or a study's subject. A claim about noise, or one that reads a forced
            choice as another theory must, rests on the table's answers and needs the subject.
        proof: The file that `save_proof` wrote, or the evidence itself.

    >>> import bayescheck
    >>> family = bayescheck.from_comparisons(["any"], [0, 1], ["0 > 1"])
    >>> verify_proof(family, bayescheck.check(family).proof).verdict
    'violated'
    """
    if not isinstance(proof, Mapping):
        documents = read_proofs(proof)
        if len(documents) != 1:
            message = "this holds a study's proofs. Give the study's table too."
            raise InputError(message, (os.fspath(proof),))
        proof = documents[0]
    if isinstance(family, Family):
        return verify.verify(family, proof, None if family.rows.any() else Subject.of(family))
    return verify.verify(family.family, proof, family, untied(family).family)


def read_proofs(path: FilePath) -> list[Any]:
    with located(os.fspath(path)):
        data = read_document(path, as_json=True)
        documents = data if isinstance(data, list) and data else [data]
        for document in documents:
            verify.require_known_format(document)
        return documents


def evidence(
    family: Family,
    group: Mapping[str, str],
    verdict: str,
    representation: Representation | None,
    proof: Proof | None,
    noise: Any = None,
    theories: Iterable[Proved] = (),
) -> dict[str, Any]:
    """A result's evidence as plain data. It is of the later version only if it has to be.

    `noise` is the record of the tests for noise, if they were made.
    """
    named = {name: part for each in theories for name, part in each.proof["theories"].items()}
    document: dict[str, Any] = _heading(family, group, bool(named)) | {"verdict": verdict}
    if representation is not None:
        parts = ("utility", "prior", "posteriors")
        document["representation"] = _exactly({key: getattr(representation, key) for key in parts})
    if proof is not None and verdict in (VIOLATED, IF_NULL):
        document["steps"] = _steps(family, proof)
    if noise is not None and (test := noise.repeats).refutation is not None:
        firmest = Family(family.design, [each.link for each in test.firmest])
        document["noise"] = {
            "confidence": fraction_text(exact(str(noise.confidence))),
            "comparisons": [[c.left, c.relation, c.right, c.given] for c in firmest],
            "steps": _steps(firmest, test.refutation),
        }
    steps = [*document.get("steps", []), *document.get("noise", {}).get("steps", [])]
    if any(step["kind"] == "multiples" for step in steps):
        document["version"] = verify.THEORIES_VERSION
    return document | {"theories": named} if named else document


def theory_evidence(
    family: Family, name: str, verdict: str, parameters: Mapping[str, Any] | None, proof: Any
) -> dict[str, Any]:
    """The evidence on one theory alone."""
    part: dict[str, Any] = {"verdict": verdict}
    if parameters is not None:
        part["model"] = _exactly(parameters)
    if proof is not None:
        part["steps"] = flattened(proof) if isinstance(proof, dict) else _steps(family, proof)
    return _heading(family, {}, names_a_theory=True) | {"theories": {name: part}}


def _heading(family: Family, group: Mapping[str, str], names_a_theory: bool) -> dict[str, Any]:
    return {
        "format": verify.FORMAT,
        "version": verify.THEORIES_VERSION if names_a_theory else verify.VERSION,
        "group": dict(group),
        "family": verify.fingerprint(family),
    }


def _exactly(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers as fractions, or as polynomials in a `root` that is written beside them."""
    beside: dict[str, Any] = {}

    def number(value: Number) -> Any:
        if not isinstance(value, Algebraic):
            return fraction_text(value)
        beside["root"] = {
            "polynomial": [fraction_text(each) for each in value.root.coefficients],
            "interval": [fraction_text(value.root.low), fraction_text(value.root.high)],
        }
        return [fraction_text(each) for each in value.coefficients]

    return with_numbers_as(number, parameters) | beside


def _steps(family: Family, proof: Proof) -> list[dict[str, Any]]:
    """The tree as a list, in which a case names its step by position."""

    def on(labels: tuple[Any, ...], form: Array) -> dict[str, str]:
        return {
            str(label): fraction_text(n)
            for label, n in zip(labels, form.tolist(), strict=True)
            if n
        }

    def on_beliefs(form: BeliefForm) -> dict[str, Any]:
        return {family.event_name(event): on(family.states, part) for event, part in form.items()}

    def on_a_side(form: BeliefForm | Array) -> dict[str, Any]:
        if isinstance(form, dict):
            return {"beliefs": on_beliefs(form)}
        return {"utility": on(family.outcomes, form)}

    def mixture(leaf: Leaf) -> dict[str, Any]:
        terms = [
            {
                "comparison": index + 1,
                "belief": family.event_name(event),
                "weight": fraction_text(weight),
            }
            for index, event, weight in leaf.comparisons
        ]
        products = [
            {
                "beliefs": on_beliefs(p.belief),
                "utility": on(family.outcomes, p.utility),
                "weight": fraction_text(p.weight),
            }
            for p in leaf.products
        ]
        return {"comparisons": terms, "products": products}

    pending, steps = [proof], []

    def later(cases: Iterable[tuple[str, Proof]]) -> dict[str, int]:
        places = {}
        for name, case in cases:
            places[name] = len(pending)
            pending.append(case)
        return places

    step: dict[str, Any]
    for node in pending:
        if isinstance(node, Leaf):
            step = {"kind": "mixture", **mixture(node)}
        elif isinstance(node, Multiples):
            parts = [on_a_side(form) | mixture(each) for form, each in node.parts]
            step = {"kind": "multiples", "parts": parts}
        elif isinstance(node, Split):
            step = {"kind": "split", **on_a_side(node.form), "cases": later(node.cases.items())}
        elif isinstance(node, Worst):
            step = {
                "kind": "worst",
                "cases": later((str(family.outcomes[x]), case) for x, case in node.cases.items()),
            }
        else:
            step = {"kind": "solver", "comparisons": [index + 1 for index in node.comparisons]}
        steps.append(step)
    return steps
