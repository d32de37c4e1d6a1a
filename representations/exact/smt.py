"""Real arithmetic by Z3, in a process of its own.

Z3 swallows Ctrl-C and can overrun its time limit; a process can always be stopped.
Run as a script, this module is that process.
"""

import json
import math
import subprocess
import sys
from fractions import Fraction

DIGITS = 2000


def solve(script: str, names: list[str], seconds: float) -> list[Fraction] | bool | None:
    """Values that meet the SMT-LIB assertions, False if there are none, None if time ran out.

    An irrational value comes to `DIGITS` decimal places.
    """
    request = json.dumps([script, names, seconds])
    try:
        finished = subprocess.run(
            [sys.executable, "-P", __file__],
            input=request,
            capture_output=True,
            text=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return None
    if finished.returncode > 0 and "KeyboardInterrupt" not in finished.stderr:
        raise RuntimeError(f"Z3 failed: {finished.stderr}")
    answer = json.loads(finished.stdout or "null")
    return [Fraction(int(n, 16), int(d, 16)) for n, d in answer] if answer else answer


def _serve() -> None:
    import z3

    sys.set_int_max_str_digits(0)
    script, names, seconds = json.load(sys.stdin)
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=math.ceil(1000 * seconds))
    solver.from_string(script)
    status = solver.check()
    answer: object = False if status == z3.unsat else None
    if status == z3.sat:
        values = [solver.model().eval(z3.Real(name), model_completion=True) for name in names]
        close = [v.approx(DIGITS) if z3.is_algebraic_value(v) else v for v in values]
        answer = [[hex(v.numerator_as_long()), hex(v.denominator_as_long())] for v in close]
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    _serve()
