"""Proof files: the evidence for a verdict, as versioned JSON that `verify` checks."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from axioms.preferences.family import Family
from axioms.support.arrays import Array
from axioms.support.errors import InputError, located
from axioms.support.numbers import fraction_text
from bayescheck import verify
from bayescheck.files.disk import FilePath
from bayescheck.files.documents import read_document
from bayescheck.files.writing import write_file
from representations.bilinear.proof import BeliefForm, Leaf, Proof, Split, Worst
from representations.exact.algebraic import Algebraic, Number
from representations.theories.bayes.representation import Representation
from representations.theories.bayes.verdict import IF_NULL, VIOLATED


class Proved(Protocol):
    @property
    def proof(self) -> dict[str, Any]: ...


def save_proof(results: Proved | Iterable[Proved], path: FilePath) -> None:
    """Write a result's evidence, or a list with that of each of a study's results."""
    data = [each.proof for each in results] if isinstance(results, Iterable) else results.proof
    write_file(path, json.dumps(data, indent=1 if isinstance(data, dict) else None) + "\n")


def verify_proof(family: Family, proof: FilePath | Mapping[str, Any]) -> verify.Verification:
    """Check saved evidence, or `result.proof`, against a family, with none of the search's code."""
    if isinstance(proof, Mapping):
        return verify.verify(family, proof)
    documents = read_proofs(proof)
    with located(os.fspath(proof)):
        if len(documents) != 1:
            raise InputError("this holds a study's proofs. Give the study's table too.")
        return verify.verify(family, documents[0])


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
) -> dict[str, Any]:
    """A result's evidence as plain data."""
    document: dict[str, Any] = {
        "format": verify.FORMAT,
        "version": verify.VERSION,
        "group": dict(group),
        "family": verify.fingerprint(family),
        "verdict": verdict,
    }
    if representation is not None:
        document["representation"] = _representation(representation)
    if proof is not None and verdict in (VIOLATED, IF_NULL):
        document["steps"] = _steps(family, proof)
    return document


def _representation(representation: Representation) -> dict[str, Any]:
    data: dict[str, Any] = {}

    def number(value: Number) -> Any:
        if not isinstance(value, Algebraic):
            return fraction_text(value)
        data["root"] = {
            "polynomial": [fraction_text(each) for each in value.root.coefficients],
            "interval": [fraction_text(value.root.low), fraction_text(value.root.high)],
        }
        return [fraction_text(each) for each in value.coefficients]

    def table(values: Mapping[Any, Number]) -> dict[str, Any]:
        return {str(label): number(value) for label, value in values.items()}

    data["utility"], data["prior"] = table(representation.utility), table(representation.prior)
    data["posteriors"] = {name: table(belief) for name, belief in representation.posteriors.items()}
    return data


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
            terms = [
                {
                    "comparison": index + 1,
                    "belief": family.event_name(event),
                    "weight": fraction_text(weight),
                }
                for index, event, weight in node.comparisons
            ]
            products = [
                {
                    "beliefs": on_beliefs(p.belief),
                    "utility": on(family.outcomes, p.utility),
                    "weight": fraction_text(p.weight),
                }
                for p in node.products
            ]
            step = {"kind": "mixture", "comparisons": terms, "products": products}
        elif isinstance(node, Split):
            form = (
                {"beliefs": on_beliefs(node.form)}
                if isinstance(node.form, dict)
                else {"utility": on(family.outcomes, node.form)}
            )
            step = {"kind": "split", **form, "cases": later(node.cases.items())}
        elif isinstance(node, Worst):
            step = {
                "kind": "worst",
                "cases": later((str(family.outcomes[x]), case) for x, case in node.cases.items()),
            }
        else:
            step = {"kind": "solver", "comparisons": [index + 1 for index in node.comparisons]}
        steps.append(step)
    return steps
