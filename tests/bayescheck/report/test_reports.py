import os
import re
import shutil
import subprocess

import matplotlib
import pytest

import bayescheck
from bayescheck.report.hasse import hasse, offending
from tests.helpers import EXAMPLES, ORDERED_URN, urn
from tests.simulated import complete

matplotlib.use("Agg")
NASTY = '<script>alert(1)</script>\\input{x}$_%"\x1b[2Jθ₁≥λΩ−é'


@pytest.fixture(scope="module")
def hostile():
    comparisons = [(NASTY, ">", "y", f"{NASTY}e"), ("y", ">", NASTY, f"{NASTY}e")]
    return bayescheck.check(
        bayescheck.from_comparisons([f"{NASTY}e", "t"], [NASTY, "y"], comparisons)
    )


def test_names_stay_text(hostile):
    assert "\x1b" not in str(hostile) and "\\x1b[2J" in str(hostile)
    assert "<script>" not in hostile.to_html() and "&lt;script&gt;alert" in hostile.to_html()
    assert (
        "\\input" not in hostile.to_latex()
        and "\\textbackslash{}input\\{x\\}\\$\\_\\%" in hostile.to_latex()
    )
    assert '\\\\input{x}$_%\\"' in bayescheck.to_dot(hostile, f"{NASTY}e")
    bayescheck.plot_relation(hostile, f"{NASTY}e").figure.canvas.draw()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(hostile, tmp_path):
    body = (
        hostile.to_latex()
        + bayescheck.check(bayescheck.load(EXAMPLES / "umbrella.toml")).to_latex()
    )
    (tmp_path / "r.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}{body}\\end{{document}}", encoding="utf-8"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "r.tex"], cwd=tmp_path, check=True, capture_output=True
    )
    assert (tmp_path / "r.pdf").exists()


def edges(result):
    diagram = hasse(result.family, 0, offending(result.full_record()))
    labels = diagram.nodes(data="label")
    return {
        (labels[tail], labels[head], bool(edge["marked"]))
        for tail, head, edge in diagram.edges(data=True)
    }


def test_a_hasse_diagram_merges_ties_and_drops_implied_steps():
    result = bayescheck.check(urn("win > half ~ on_red > lose", "win > lose"))
    assert edges(result) == {("win", "half ~ on_red", False), ("half ~ on_red", "lose", False)}


def test_the_offending_cycle_is_marked():
    result = bayescheck.check(urn("win > on_red > on_black > half > on_red"))
    assert edges(result) == {
        ("win", "on_red", False),
        ("on_red", "on_black", True),
        ("on_black", "half", True),
        ("half", "on_red", True),
    }


def test_the_page_stands_alone_and_a_notebook_gets_a_fragment():
    result = bayescheck.check(bayescheck.load(EXAMPLES / "umbrella.toml"))
    assert not re.search(r"\b(src|href)=|https?:|@import", result.to_html())
    assert "6/25 ÷ 2/5 = 3/5" in result.to_html()
    assert "<html" not in result._repr_html_() and "<svg" in result._repr_html_()


def test_a_large_family_is_summarised():
    result = bayescheck.check(complete(100, states=7, reverse=9))
    page = result.to_html()
    assert len(page) < 200_000 and len(str(result)) < 15_000
    assert "12 of 127 events" in page and "more acts are not drawn" in page


@pytest.fixture(scope="module")
def results():
    table = [
        {"subject": name, "left": "win", "right": "lose", "choice": "lose"}
        for name, slips in (("b", 10), ("a", 2), (NASTY, 9))
        for _ in range(slips)
    ]
    return bayescheck.check_study(bayescheck.load_study(ORDERED_URN, table), distance=True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_the_subject_table_sorts_by_number(results, tmp_path):
    click = """<script>
      const all = (selector) => [...document.querySelectorAll(`.sortable ${selector}`)];
      all("th").find((heading) => heading.textContent === "distance upper").click();
      document.title = all("tbody tr").map((row) => row.cells[4].textContent).join();
    </script>"""
    (tmp_path / "page.html").write_text(results.to_html() + click, encoding="utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --dump-dom"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        "chromium",
        *flags.split(),
        *as_root,
        f"--user-data-dir={tmp_path}",
        (tmp_path / "page.html").as_uri(),
    ]
    assert (
        "<title>2,9,10</title>"
        in subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    )
