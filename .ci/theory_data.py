"""Check the theories' verdicts, through the command, against the shared cases and data.

python .ci/theory_data.py SHARED
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from bayescheck.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def cases(shared, folder):
    """Each family has the verdicts that Z3 gave, none is undecided, and every proof is verified."""
    path, proof = folder / "family.json", folder / "proof.json"
    for line in (shared / "cases" / "theories.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        path.write_text(json.dumps(case["family"]), encoding="utf-8")
        printed = run("check", path, "--theories", "all", "--json", "--proof", proof).stdout
        for name, found in json.loads(printed)["theories"].items():
            expected = case["theories"].get(name, found["verdict"])
            yield f"{case['name']}, {name}", found["verdict"], expected
        yield f"{case['name']}, its proofs", run("verify", path, proof).stdout[:8], "Verified"


def bland_rosokha(shared, _):
    data = shared / "data" / "bland-rosokha"
    files, names = (data / "design.toml", data / "choices.csv"), ("maxmin", "maxmax")
    printed = run("check", *files, "--by", "subject,urn", "--theories", ",".join(names), "--json")
    found = {tuple(r["group"].values()): r for r in map(json.loads, printed.stdout.splitlines())}
    with open(data / "theories.csv", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            result, label = found[row["subject"], row["urn"]], f"{row['subject']}, {row['urn']}"
            yield label, result["verdict"] == "bayesian", row["bayesian"] == "fits"
            for name in names:
                yield f"{label}, {name}", result["theories"][name]["verdict"], row[name]


if __name__ == "__main__":
    wrong = 0
    with TemporaryDirectory() as folder:
        for check in (cases, bland_rosokha):
            rows = list(check(Path(sys.argv[1]), Path(folder)))
            misses = [row for row in rows if row[1] != row[2] or row[1] == "undecided"]
            for label, found, expected in misses:
                print(f"  {label}: {found}, not {expected}")
            print(f"{check.__name__}: {len(rows) - len(misses)} of {len(rows)} as expected")
            wrong += len(misses)
    sys.exit(bool(wrong))
