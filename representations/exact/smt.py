"""Real arithmetic by Z3's complete procedure, in a process of its own.

Z3 swallows Ctrl-C and can overrun a time limit; a process can always be stopped. Its work is
bounded by `rlimit`, a count of its own steps, so its answer does not depend on the machine.
"""

import json
import math
import subprocess
import sys
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from representations.exact.budget import Budget

DIGITS = 2000  # enough to recognise an algebraic number of degree 32
_START = 100_000  # the work of starting Python and loading Z3
# Z3's steps lengthen as its polynomials grow: n of them take about (n / 300)² microseconds.
_STEPS_PER_ROOT_WORK = 300
_MOST_STEPS = 2**32 - 1  # Z3 counts in 32 bits
_LONGEST_WAIT = 2e6  # seconds; the system cannot wait much longer in one call


def solve(script: str, names: list[str], budget: Budget) -> list[Fraction] | bool | None:
    """Values that meet the SMT-LIB assertions, False if there are none, None if work ran out.

    An irrational value comes to `DIGITS` decimal places. Raises Exhausted at the time limit.
    """
    steps = _STEPS_PER_ROOT_WORK * math.sqrt(budget.remaining)
    budget.spend(_START)
    spec, seconds = find_spec("z3"), budget.seconds_left
    request = {
        "path": [str(Path(spec.origin).parent.parent)] if spec and spec.origin else [],
        "script": script,
        "names": names,
        "digits": DIGITS,
        "steps": math.ceil(steps) if steps < _MOST_STEPS else 0,
    }
    try:
        finished = subprocess.run(
            [sys.executable, "-P", str(Path(__file__).with_name("z3_process.py"))],
            input=json.dumps(request),
            capture_output=True,
            text=True,
            timeout=min(seconds, _LONGEST_WAIT),
        )
    except subprocess.TimeoutExpired:
        raise budget.out_of_time() from None
    if finished.returncode > 0 and "KeyboardInterrupt" not in finished.stderr:
        raise RuntimeError(f"Z3 failed: {finished.stderr}")
    answer, taken = json.loads(finished.stdout or "[null, 0]")
    budget.count((taken / _STEPS_PER_ROOT_WORK) ** 2)
    return [Fraction(int(n, 16), int(d, 16)) for n, d in answer] if answer else answer
