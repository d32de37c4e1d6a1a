"""Compare the command with known answers: python .ci/checker_data.py SHARED

SHARED holds cases/families.jsonl, and under data/ the public studies of El-Gamal and Grether
(1995), Bland and Rosokha (2021) and Kong, Wang and Wang (2024).
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import bayescheck

EXAMPLES = Path(__file__).parent.parent / "examples"
KONG = {"design.toml": (4898, 54, 3718), "unrounded.toml": (3432, 1461, 3777)}


def command(*arguments):
    printed = subprocess.run(
        [sys.executable, "-m", "bayescheck", "check", *arguments, "--json"],
        stdout=subprocess.PIPE,
        text=True,
    )
    return [json.loads(line) for line in printed.stdout.splitlines()]


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def cases(shared):
    found, listed = [], []
    with tempfile.TemporaryDirectory() as folder:
        for line in (shared / "cases" / "families.jsonl").read_text(encoding="utf-8").splitlines():
            case, path = json.loads(line), Path(folder, "family.json")
            path.write_text(json.dumps(case["family"]))
            result = bayescheck.check(bayescheck.load(path))
            statuses = {name: each["status"] for name, each in result.to_dict()["axioms"].items()}
            violated = sorted(name for name, status in statuses.items() if status == "violated")
            untested = [name for name in case.get("untested", []) if statuses[name] == "untested"]
            verified = bayescheck.verify_proof(result.family, result.proof).valid
            found.append(
                (case["name"], result.verdict, result.fails_at, violated, untested, verified)
            )
            listed.append(
                (
                    case["name"],
                    case["verdict"],
                    case["fails_at"],
                    sorted(case["violated"]),
                    case.get("untested", []),
                    True,
                )
            )
    yield "listed families", found, listed


def studies(data):
    cages = data / "elgamal-grether"
    designs = [
        (cages / "stated-prior.toml", "stated"),
        (cages / "free-prior.toml", "free"),
        (EXAMPLES / "el-gamal-grether.toml", "stated"),
    ]
    for design, prior in designs:
        results = command(design, cages / "choices.csv", "--distance")
        found = [
            (
                r["group"]["subject"],
                r["verdict"] == "bayesian",
                r["distance"]["lower"],
                r["distance"]["upper"],
            )
            for r in results
        ]
        drops = [
            (row["subject"], int(row[f"drop_{prior}_prior"]))
            for row in rows(cages / "expected.csv")
        ]
        yield (
            f"El-Gamal and Grether, {design.name}",
            sorted(found),
            sorted((s, n == 0, n, n) for s, n in drops),
        )

    urns = data / "bland-rosokha"
    results = command(urns / "design.toml", urns / "choices.csv", "--by", "subject,urn")
    yield (
        "Bland and Rosokha",
        [r["group"] | {"verdict": r["verdict"]} for r in results],
        rows(urns / "expected.csv"),
    )

    boxes = data / "kong"
    for design, counts in KONG.items():
        verdicts = Counter(
            r["verdict"]
            for r in command(boxes / design, boxes / "beliefs.csv", "--by", "subject,problem")
        )
        yield (
            f"Kong, Wang and Wang, {design}",
            [verdicts[v] for v in ("bayesian", "bayesian-if-null", "violated")],
            list(counts),
        )

    # With the odds assumed, a subject passes just if every stated belief rounds from Bayes' rule.
    passes = {}
    for row in rows(boxes / "as-published.csv"):
        mu, left, right, stated = (
            int(row[key]) for key in ("mu", "numLeft", "numRight", "prediction")
        )
        left, right = (left, right) if row["signal"] == "red" else (100 - left, 100 - right)
        total, key = mu * left + (100 - mu) * right, (row["subjectID"], row["mu"])
        passes[key] = passes.get(key, True) and 2 * abs(100 * mu * left - stated * total) <= total
    study = bayescheck.load_study(
        EXAMPLES / "kong-wang-wang.toml", boxes / "as-published.csv", by="subject,mu"
    )
    yield (
        "Kong, Wang and Wang, as published",
        [r.verdict == "bayesian" for r in bayescheck.check_study(study)],
        list(passes.values()),
    )


def main(shared):
    failed = False
    for checks in (cases(shared), studies(shared / "data")):
        for name, found, expected in checks:
            print(f"{name}: {'as expected' if found == expected else 'WRONG'}", flush=True)
            for pair in [(a, b) for a, b in zip(found, expected, strict=False) if a != b][:5]:
                print("  found {}, expected {}".format(*pair))
            failed |= found != expected
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
