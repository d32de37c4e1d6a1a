"""Each feature on simulated input of two sizes, ten times apart; then the command's start-up.

python benchmarks/features.py [SEED]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import duration, print_table, timed

import bayescheck
from bayescheck.files.escaping import csv_text
from tests.simulated import Kind, simulate

COMMAND = [sys.executable, "-m", "bayescheck"]
ROOT = Path(__file__).parent.parent


def once(work):
    return timed(work, repeats=1)[1]


def command(*arguments, repeats=1):
    return timed(
        lambda: subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True), repeats
    )[1]


def family_times(size, seed, folder):
    times, path = {}, folder / "family.toml"
    for agent in ("bayesian", "wrong-update"):
        family = simulate(Kind(9, 5, size, agent, True, 0, True), seed)
        bayescheck.save(family, path)
        result, verdict = timed(lambda family=family: bayescheck.check(family))
        times[f"verdict, {agent}"] = verdict
        names = (
            ("representation", "bayes_rule", "ranges")
            if agent == "bayesian"
            else ("axioms", "conflict", "fails_at", "updating", "minimal_conflict")
        )
        for name in (*names, "to_html"):
            times[f"{name}, {agent}"] = once(
                lambda result=result, name=name: (
                    value() if callable(value := getattr(result, name)) else value
                )
            )
        times[f"verify_proof, {agent}"] = once(
            lambda result=result: bayescheck.verify_proof(result.family, result.proof)
        )
        times[f"`check` command, {agent}"] = command("check", path)
    times["load"] = once(lambda: bayescheck.load(path))
    return times


def study_times(size, seed, folder):
    """Subjects bet on cages 20 times each, and one answer in ten is a slip."""
    random, table = np.random.default_rng(seed), folder / "answers.csv"
    design = ROOT / "examples" / "el-gamal-grether.toml"
    prior, seen = random.integers(2, 5, (size, 20)), random.binomial(6, 0.6, (size, 20))
    picks_a = (prior * (4 / 3) ** seen * (2 / 3) ** (6 - seen) > 6 - prior) != (
        random.random(seen.shape) < 0.1
    )
    rows = [
        (i, f"p{prior[i, j]}_n{seen[i, j]}", "betA", "betB", "left" if picks_a[i, j] else "right")
        for i, j in np.ndindex(size, 20)
    ]
    table.write_text(csv_text([("subject", "given", "left", "right", "choice"), *rows]), newline="")
    study, loading = timed(lambda: bayescheck.load_study(design, table))
    results = bayescheck.check_study(study)
    return {
        "load_study": loading,
        "verdicts": once(lambda: list(results)),
        "summary": once(results.summary),
        "distance": once(lambda: list(results.stream(["distance"]))),
        "power": once(lambda: bayescheck.power(results)),
        "to_html": once(results.to_html),
        "`check --json --distance` command": command(
            "check", design, table, "--json", "--distance"
        ),
    }


def main(seed=0):
    with tempfile.TemporaryDirectory() as name:
        for times, noun, size in (
            (family_times, "comparisons", 1000),
            (study_times, "subjects", 300),
        ):
            times(size // 10, seed + 1, Path(name))  # imports
            small, large = (times(n, seed, Path(name)) for n in (size, 10 * size))
            rows = [(key, duration(small[key]), duration(large[key])) for key in small]
            print_table(("Feature", f"{size:,} {noun}", f"{10 * size:,} {noun}"), rows)
    baseline = timed(lambda: subprocess.run([sys.executable, "-c", "import numpy, sympy"]), 9)[1]
    starts = [
        ("`import numpy, sympy`", baseline),
        (
            "`check examples/umbrella.toml`",
            command("check", ROOT / "examples" / "umbrella.toml", repeats=9),
        ),
        ("`--help`", command("--help", repeats=9)),
    ]
    print_table(
        ("Process", "Time", "Ratio"), [(n, duration(t), f"{t / baseline:.2f}") for n, t in starts]
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
