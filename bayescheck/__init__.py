"""Did they choose as if they were Bayesian?

>>> import bayescheck
>>> family = bayescheck.from_comparisons(["a", "b"], [0, 1], ["1 > 0", "0 > 1 | a"])
>>> bayescheck.check(family).verdict
'violated'
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

# The stub is the one list of public names. Editors read it, and each name loads on first use,
# which keeps the command quick to start.
_HOMES = {
    alias.name: line.module
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom) and line.module
    for alias in line.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bayescheck' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
