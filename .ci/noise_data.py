"""Compare the tests of noise with known answers: python .ci/noise_data.py SHARED

SHARED holds, under data/, the public study of El-Gamal and Grether (1995).
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def check(*arguments):
    printed = subprocess.run(
        [sys.executable, "-m", "bayescheck", "check", *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
    )
    return printed.stdout


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def findings(data, folder):
    """Each finding's name, what the command gives, and what it should."""
    design, table = data / "stated-prior.toml", data / "choices.csv"
    noise = json.loads(check(design, table, "--by", "", "--distance", "--json"))["noise"]
    yield "pooled majority", (noise["verdict"], noise["repeats"]["tested"]), ("not-refuted", 18)
    yield "least error rate", round(noise["least_error_rate"], 4), 0.1787

    free = json.loads(check(data / "free-prior.toml", table, "--by", "", "--json"))["noise"]
    yield "no pooling with a free prior", free["verdict"], "untested"

    sited, answers = folder / "sited.csv", folder / "answers.csv"
    header, *lines = table.read_text(encoding="utf-8").splitlines()
    sites = [f"{line},{'UCLA' if line.startswith('UCLA') else 'other'}" for line in lines]
    sited.write_text("\n".join([f"{header},site", *sites]), encoding="utf-8")
    printed = check(design, sited, "--compare", "site", "--answers", answers)
    yield "the summary's pooled test", "beyond noise: not-refuted" in printed, True
    yield "UCLA's mean distance", f"UCLA 97 {299 / 97:.2f}" in " ".join(printed.split()), True
    ucla = [row for row in rows(answers) if row["site"] == "UCLA"]
    errors = sum(row["is_bayesian"] == "0" for row in ucla)
    yield "UCLA's errors", (errors, len(ucla)), (299, 1940)
    yield "answers dropped", sum(row["dropped"] == "1" for row in rows(answers)), 761


def main(shared):
    with tempfile.TemporaryDirectory() as folder:
        found = list(findings(shared / "data" / "elgamal-grether", Path(folder)))
    for name, given, expected in found:
        print(f"{name}: {given}" + f", but should be {expected}" * (given != expected))
    return int(any(given != expected for _, given, expected in found))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
