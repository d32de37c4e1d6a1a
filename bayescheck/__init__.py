"""Did they choose as if they were Bayesian?

>>> import bayescheck
>>> family = bayescheck.from_comparisons(["a", "b"], [0, 1], ["1 > 0", "0 > 1 | a"])
>>> bayescheck.check(family).verdict
'violated'
"""

from importlib import import_module
from typing import Any

# Each name loads on first use, which keeps the command quick to start.
_NAMES = {
    "axioms.preferences.acts": ("Act", "Lottery"),
    "axioms.preferences.builders": (
        "from_arrays",
        "from_comparisons",
        "from_graphs",
        "from_rankings",
        "from_scores",
        "to_graphs",
    ),
    "axioms.preferences.design": ("Design",),
    "axioms.support.errors": ("InputError",),
    "axioms.preferences.family": ("Family",),
    "bayescheck.audit.counterexamples": (
        "NotBayesian",
        "assert_bayesian",
        "audit_agent",
        "find_counterexample",
    ),
    "bayescheck.audit.elicitation": ("elicit",),
    "bayescheck.audit.questionnaire": ("questions",),
    "bayescheck.analysis.check": ("check",),
    "bayescheck.files.families": ("load", "save"),
    "bayescheck.files.proofs": ("save_proof", "verify_proof"),
    "bayescheck.report.hasse": ("to_dot",),
    "bayescheck.report.plots": ("plot_distances", "plot_ranges", "plot_relation"),
    "bayescheck.analysis.result": ("Result",),
    "bayescheck.files.studies": ("load_study",),
    "bayescheck.subjects.study": ("Study",),
    "bayescheck.study.power": ("power",),
    "bayescheck.study.running": ("Results", "check_study"),
    "representations.exact.algebraic": ("Algebraic",),
    "representations.models.model": ("by_value",),
    "representations.symbolic.bayes": ("verify_bayes",),
    "representations.symbolic.rules": ("check_rule",),
    "representations.symbolic.theorem": ("derive_theorem",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bayescheck' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
