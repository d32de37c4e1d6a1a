"""The process that `smt` starts: a request comes on standard input, and the answer goes out."""

import json
import os
import sys
import threading
import time


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop this process, so it watches for that itself."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _serve() -> None:
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    request = json.load(sys.stdin)
    sys.path[:0] = request["path"]
    import z3

    sys.set_int_max_str_digits(0)
    # Z3's default for this logic moves from one method to the next by the clock.
    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set(rlimit=request["steps"])
    solver.from_string(request["script"])
    status = solver.check()
    answer: object = False if status == z3.unsat else None
    if status == z3.sat:
        values = [solver.model().eval(z3.Real(n), model_completion=True) for n in request["names"]]
        close = [v.approx(request["digits"]) if z3.is_algebraic_value(v) else v for v in values]
        answer = [[hex(v.numerator_as_long()), hex(v.denominator_as_long())] for v in close]
    json.dump([answer, solver.statistics().get_key_value("rlimit count")], sys.stdout)


if __name__ == "__main__":
    _serve()
