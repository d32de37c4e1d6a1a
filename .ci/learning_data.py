"""Compare the drift-diffusion with other people's results: python .ci/learning_data.py SHARED

SHARED/data/diffusion holds log densities from Stan Math's tests, and the choices and times of
Roitman and Shadlen (2002) as PyDDM distributes them.
"""

import csv
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from representations.learning.fit import fit_drift_diffusion
from representations.learning.passage import DriftDiffusion

# By monkey: drift per unit of coherence, bound (half the width), non-decision time and loss, from
# PyDDM 0.9.0's gddm with dt = dx = 0.001, T_dur = 2 and mixture_coef = 0.02.
PYDDM = {1: (10.30958, 0.745786, 0.308222, 205.504), 2: (9.49931, 0.876173, 0.192670, 1254.321)}

Comparison = tuple[str, float, float, float]  # what, ours, theirs, tolerance


def stan_densities(folder: Path) -> Iterator[Comparison]:
    with open(folder / "stan_wiener_log_density.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    if not rows:
        raise SystemExit("The file of Stan's log densities has no rows.")
    for number, row in enumerate(rows, 1):
        law = DriftDiffusion(*(float(row[column]) for column in ("v", "a", "w", "t0")))
        theirs = Decimal(row["log_density_upper"])
        last_digit = 10.0 ** int(theirs.as_tuple().exponent)
        ours = float(law.logpdf(float(row["rt"]), upper=True))
        yield f"Stan log density {number}", ours, float(theirs), last_digit + 1e-14 * abs(ours)


def roitman_shadlen(folder: Path) -> Iterator[Comparison]:
    data = np.genfromtxt(folder / "roitman_rts.csv", delimiter=",", names=True)
    for monkey, (drift, bound, non_decision, loss) in PYDDM.items():
        trials = data[(data["monkey"] == monkey) & (data["rt"] > 0.1) & (data["rt"] < 1.65)]
        fit = fit_drift_diffusion(
            trials["rt"], trials["correct"], strength=trials["coh"], lapse=0.02, lapse_window=2
        )
        # PyDDM rounds times to its grid, so agreement is to a fraction of a standard error.
        for name, theirs in {
            "drift": drift,
            "width": 2 * bound,
            "non_decision": non_decision,
        }.items():
            yield f"monkey {monkey} {name}", fit[name].value, theirs, fit[name].standard_error / 4
        yield f"monkey {monkey} log-likelihood", fit.log_likelihood, -loss, 0.2


def main(shared: str) -> int:
    folder = Path(shared) / "data" / "diffusion"
    mismatches = 0
    for what, ours, theirs, tolerance in (*stan_densities(folder), *roitman_shadlen(folder)):
        agrees = abs(ours - theirs) <= tolerance
        mismatches += not agrees
        print(f"{'ok' if agrees else 'MISMATCH':8} {what}: {ours:.15g} against {theirs:.15g}")
    return int(mismatches > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
