"""Whether a theory other than Bayes explains a family, and the evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from axioms.preferences.family import Family
from representations.diagnostics.conflict import Conflict
from representations.diagnostics.distance import Distance
from representations.models import Model
from representations.theories.registry import THEORIES


@dataclass(frozen=True, eq=False)
class TheoryResult:
    """`verdict` is "fits", "violated", "undecided" or "not-applicable".

    If it fits, `parameters` has the model's numbers, which have been replayed exactly on every
    comparison. If it is violated, `conflict` has comparisons that are so by themselves. `proof`
    is either one's evidence, for `save_proof` and `verify_proof`. `distance` counts the answers
    that must go for the rest to fit, where that was asked for.
    """

    name: str
    verdict: str
    family: Family = field(repr=False)
    proof: dict[str, Any] = field(repr=False)
    parameters: Mapping[str, Any] | None = None
    conflict: Conflict | None = field(default=None, repr=False)
    distance: Distance | None = None

    @property
    def model(self) -> Model | None:
        """The agent that has these parameters."""
        if self.parameters is None:
            return None
        return THEORIES[self.name].agent(self.family.states, self.parameters)

    @property
    def proof_is_independent(self) -> bool:
        """Whether the evidence can be checked without trusting a solver."""
        steps = self.proof["theories"][self.name].get("steps", ())
        return all(step["kind"] != "solver" for step in steps)
