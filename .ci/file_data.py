"""Read raw exports and awkward files: python .ci/file_data.py SHARED

SHARED holds cases/files and cases/faults, and under data/exports a wide oTree export (from the
R package gmoTree) and a Qualtrics one (from the R package qualtRics).
"""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import bayescheck

B, V = "bayesian", "violated"
# A design, a table, and either each subject's verdict or words that the refusal must have.
CASES = [
    ("seen-column/design.toml", "answers.csv", {"p1": B, "p2": V}),
    ("dropout/offer.toml", "offer.csv", {"p1": B, "p3": B, "p2": None}),
    ("dropout/prior.toml", "prior.csv", {"p1": B, "p3": B, "p2": None}),
    ("z-tree/design.toml", "session.xls", {"1": B, "2": V}),
    ("jspsych/design.toml", "answers.csv", {"p1": V}),
    ("jspsych/design.toml", "answers.json", {"p1": V}),
    ("two-headers/design.toml", "answers.csv", {"3": B, "4": V}),
    ("stacked/design.toml", "bom.csv", {"1": B, "2": B}),
    ("stacked/design.toml", "reordered.csv", "row 4: this header"),
    ("commas/design.toml", "answers.csv", {"1": B}),
    ("stata-labels/design.toml", "answers.dta", {"1": B, "2": V}),
    ("descending-list/design.toml", "answers.csv", {"1": B, "2": B, "3": B}),
    ("workbooks/design.toml", "uncalculated.xlsx", "cell D2: its formula"),
    ("workbooks/design.toml", "error-as-subject.xlsx", "cell A2: it holds the error #N/A"),
    ("workbooks/percent.toml", "mixed-percent.xlsx", {"a": B, "b": B}),
    ("workbooks/design.toml", "merged-block.xlsx", {"a": B}),
    ("workbooks/design.toml", "stray-cell.xlsx", 'row 2: unknown act "on_a"'),
    ("../faults/name-clash.toml", "name-clash.csv", '"1" would name both'),
]


def verdicts(design, table):
    try:
        study = bayescheck.load_study(design, table)
    except bayescheck.InputError as error:
        return str(error)
    found = [(r.subject, r.verdict) for r in bayescheck.check_study(study)]
    found += [(subject, None) for subject in study.unanswered]
    return {" ".join(subject.group.values()): verdict for subject, verdict in found}


def checks(shared):
    files, exports = shared / "cases" / "files", shared / "data" / "exports"
    for design, table, right in CASES:
        found = verdicts(files / design, (files / design).parent / table)
        is_right = isinstance(found, str) and right in found if isinstance(right, str) else None
        yield f"{Path(design).parent.name}/{table}", is_right or found == right, found

    folder = files / "descending-list"
    found = list(
        map(str, bayescheck.load_study(folder / "design.toml", folder / "answers.csv")[0].family)
    )
    yield "a falling list", found == ["bet > 2", "bet > 3", "bet > 4", "5 > bet", "6 > bet"], found

    tracemalloc.start()
    design = {"states": ["a", "b"], "outcomes": [0, 1], "acts": {"on_a": [1, 0], "on_b": [0, 1]}}
    study = bayescheck.load_study(design, files / "workbooks/stray-cell.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield "a stray cell's memory", len(study) == 1 and peak < 20e6, peak

    command = [
        sys.executable,
        "-m",
        "bayescheck",
        "diffusion",
        "filter",
        "--high=1",
        "--low=0",
        "--sigma=1",
    ]
    run = subprocess.run([*command, files / "thousands/signal.csv"], capture_output=True, text=True)
    yield "thousands", run.returncode == 2 and "1.200" in run.stderr, run.stderr or run.stdout

    pair = {"left": "on_a", "right": "on_b", "codes": {1: "left", 2: "right"}}
    for table, subject, question, count in [
        ("qualtrics_3_header_rows.csv", "ResponseId", "Q1", 1),
        ("otree_all_apps_wide.csv", "participant.code", "dictator.1.player.id_in_group", 8),
    ]:
        mapped = {"columns": {"subject": subject}, "questions": {question: pair}}
        found = verdicts(design | mapped, exports / table)
        yield table, isinstance(found, dict) and list(found.values()) == [B] * count, found


def main():
    results = list(checks(Path(sys.argv[1])))
    for name, is_right, found in results:
        print(f"ok     {name}" if is_right else f"WRONG  {name}: {found}")
    return int(not all(is_right for _, is_right, _ in results))


if __name__ == "__main__":
    sys.exit(main())
