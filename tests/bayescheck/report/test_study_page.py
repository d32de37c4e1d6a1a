import base64
import hashlib
import html
import json
import os
import re
import shutil
import subprocess
import zlib

import pandas as pd
import pytest

import bayescheck
from bayescheck.report import study_tables
from tests.helpers import run

NASTY = "</script><img src=x onerror=alert(1)>"
DESIGN = """
[signals]
prior = { A = "1/2" }
likelihoods = { A = { red = "4/5", blue = "1/5" }, B = { red = "1/5", blue = "4/5" } }
"""
SLIPS = {"b": 10, "a": 2, NASTY: 9, "c": 0}  # of 12 rounds


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "d.toml").write_text(DESIGN)
    rows = [
        (name, turn, given, "A", "60%" if turn < slips and given == "blue" else right)
        for name, slips in SLIPS.items()
        for turn in range(12)
        for given, right in (("red", "80%"), ("blue", "20%"))
    ]
    table = pd.DataFrame(rows, columns=["subject", NASTY, "given", "event", "probability"])
    table.to_csv(folder / "t.csv", index=False)
    return folder


def page_of(folder, *options, tables=("t.csv",)):
    files = [folder / name for name in ("d.toml", *tables)]
    run("check", *files, "--html", folder / "r.html", "--samples", 20, "--jobs", 1, *options)
    return (folder / "r.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def page(folder):
    return page_of(folder, "--by", f"subject,{NASTY}", "--power", "--choices", "weak")


def tables_in(page):
    packed = re.search('data-table="(.*?)"', page)[1]
    levels = json.loads(zlib.decompress(base64.b64decode(packed)))["levels"]
    return {
        level["name"]: pd.DataFrame(
            {c["title"]: [c["values"][code] for code in c["codes"]] for c in level["columns"]}
        )
        for level in levels
    }


def test_every_person_family_and_faulty_answer_is_there(page, folder):
    people, families, answers = tables_in(page).values()
    assert dict(zip(people.subject, people.violated.astype(int), strict=True)) == SLIPS
    assert len(families) == 48
    lines = (folder / "t.csv").read_text().splitlines()
    faulty = answers[answers.distance == "dropped"]
    assert list(faulty.row) == [str(n) for n, line in enumerate(lines, 1) if "60%" in line]
    assert set(zip(faulty.answer, faulty["Bayesian posterior"], strict=True)) == {("60%", "20%")}
    assert all(table.nunique().min() > 1 for table in (people, families, answers))


def test_the_page_states_its_options_and_repeats_to_the_byte(page, folder):
    assert "<td>--choices</td><td>weak</td>" in page and str(folder) not in page
    assert page == page_of(folder, "--by", f"subject,{NASTY}", "--power", "--choices", "weak")


def test_the_chart_has_the_power_table_s_responders(folder):
    page = page_of(folder, "--power", "--seed", 3)
    assert "20 simulated responders, drawn with seed 3" in page
    assert "20 random responders (simulated, seed 3)" in page


def test_answers_name_their_file_and_questions_get_a_column(folder):
    (folder / "u.csv").write_text("subject,given,event,probability\nz,red,A,80%\n")
    (folder / "v.csv").write_text("subject,given,event,probability\ny,red,A,10%\n")
    page = page_of(folder, "--range", "A | red", tables=("u.csv", "v.csv"))
    subjects, answers = tables_in(page).values()
    assert subjects["asked: A | red"][0] == "pinned down at 4/5"
    assert list(answers.file) == ["u.csv", "v.csv"]


def test_of_very_many_answers_those_at_fault_are_kept(folder, monkeypatch):
    monkeypatch.setattr(study_tables, "MOST_ANSWERS", 10)
    study = bayescheck.load_study(folder / "d.toml", folder / "t.csv")
    answers = tables_in(bayescheck.check_study(study, distance=True).to_html())["answers at fault"]
    assert dict(answers[answers.answer == "60%"].subject.value_counts()) == {
        name: slips for name, slips in SLIPS.items() if slips
    }
    assert "c" not in set(answers.subject)


def test_the_only_subject_s_report_says_everything_once(folder):
    (folder / "w.csv").write_text("subject,given,event,probability\nz,red,A,70%\ny,red,A,\n")
    printed = run("check", folder / "d.toml", folder / "w.csv").output
    for report in printed, page_of(folder, tables=["w.csv"]):
        assert report.count("Known odds") == report.count("with no answer to check: y") == 1


_VISIT = """
const seen = { faults: [] }, all = (selector) => [...document.querySelectorAll(selector)];
addEventListener("error", (event) => seen.faults.push(event.message));
addEventListener("securitypolicyviolation", (event) => seen.faults.push(event.violatedDirective));
const shown = () => new Promise((done) => addEventListener("shown", done, { once: true }));
const column = (k) => all(".tabulator-row")
  .map((row) => row.querySelectorAll(".tabulator-cell")[k].textContent);
function type(box, text) {
  box.value = text;
  box.dispatchEvent(new Event("input"));
  return shown();
}
(async () => {
  await shown();
  all(".tabulator-col-title").find((title) => title.textContent === "violated").click();
  seen.sorted = column(2);
  dispatchEvent(new Event("beforeprint"));
  seen.printed = all(".paper td:first-child").map((cell) => cell.textContent);
  await type(all(".controls input")[0], "img");
  all(".tabulator-row")[0].click();
  await shown();
  seen.headings = all(".tabulator-col-title").map((title) => title.textContent);
  await type(all(".tabulator-header input")[0], ">9");
  seen.filtered = column(0);
  all(".tabulator-row")[0].click();
  await shown();
  seen.rows = column(0);
  all(".opened button")[0].click();
  await shown();
  seen.back = column(0);
  seen.images = all("img").length;
  document.title = JSON.stringify(seen);
})();
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_rows_sort_filter_open_and_print(page, tmp_path):
    digest = base64.b64encode(hashlib.sha256(_VISIT.encode()).digest()).decode()
    allowed = page.replace("script-src ", f"script-src 'sha256-{digest}' ", 1)
    visited = allowed.replace("<main", f"<script>{_VISIT}</script><main", 1)
    (tmp_path / "page.html").write_text(visited, encoding="utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --virtual-time-budget=60000 --dump-dom"
    )
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    address = (tmp_path / "page.html").as_uri()
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}", address]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    assert seen.pop("headings")[0] == NASTY
    assert seen == {
        "faults": [],
        "sorted": ["0", "2", "9", "10"],
        "printed": ["c", "a", NASTY, "b"],
        "filtered": ["10", "11"],
        "rows": ["70", "71"],
        "back": ["10", "11"],
        "images": 0,
    }
