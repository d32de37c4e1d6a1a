import io
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import matplotlib
import pytest

import bayescheck
from bayescheck.records.power import Power
from bayescheck.report.drawing import draw
from bayescheck.report.figures import shortened
from bayescheck.report.hasse import hasse, offending
from bayescheck.report.plots import plot_chart
from bayescheck.report.result_page import range_chart
from bayescheck.report.study_charts import distance_chart
from bayescheck.subjects.study import Study
from representations.diagnostics.distance import Distance
from representations.diagnostics.ranges import Range
from tests.helpers import EXAMPLES, square_root_of_a_half, urn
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


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_whatever_the_script(hostile, engine, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    names = ["Москва", "東京", "Ελένη", "دمشق", "Wałęsa «Þ» 🙂", "".join(map(chr, range(161, 400)))]
    family = bayescheck.from_comparisons(["s"], names, [(a, ">", b) for a, b in pairwise(names)])
    foreign, plain = bayescheck.check(family), bayescheck.check(square_root_of_a_half())
    assert "XeLaTeX" in foreign.to_latex() and "XeLaTeX" not in plain.to_latex()
    body = hostile.to_latex() + foreign.to_latex() + plain.to_latex()
    (tmp_path / "r.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}{body}\\end{{document}}", encoding="utf-8"
    )
    subprocess.run(
        [engine, "-halt-on-error", "r.tex"], cwd=tmp_path, check=True, capture_output=True
    )
    assert b"Missing character" not in (tmp_path / "r.log").read_bytes()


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
    assert not re.search(r"\bsrc=|href=.[^#]|https?:|@import", result.to_html())
    assert "6/25 ÷ 2/5 = 3/5" in result.to_html()
    assert "<html" not in result._repr_html_() and "<svg" in result._repr_html_()


def test_a_large_family_is_summarised():
    result = bayescheck.check(complete(100, states=7, reverse=9))
    page = result.to_html()
    assert len(page) < 700_000 and len(str(result)) < 15_000
    assert re.search("These are [1-4] of 127 events", page) and "more acts are not drawn" in page


def drawing_of(*comparisons):
    return draw(bayescheck.check(urn(*comparisons)).full_record(), 0)


def test_tied_acts_stand_level_and_marked_arrows_carry_their_numbers():
    drawing = drawing_of("win > lose", "on_red > half", "half ~ on_black", "on_black > on_red")
    height = {box.full_text: box.y for box in drawing.boxes}
    assert height["half"] == height["on_black"] != height["on_red"]
    numbered = sorted((arrow.numbers, arrow.relation) for arrow in drawing.arrows)
    assert numbered == [("", ">"), ("2", ">"), ("3", "~"), ("4", ">")]


@pytest.mark.parametrize("ends", [("", "x", "y"), ("a" * 80 + "1", "a" * 80 + "2", "b1" * 60)])
def test_long_names_stay_distinct(ends):
    names = [f"{'a very long name ' * 9}{end}{tail}" for end in ends for tail in ("", " again")]
    short = shortened(names, 30)
    assert len(set(short)) == len(names) and max(map(len, short)) <= 34


def test_a_range_that_was_not_worked_out_is_not_drawn():
    record = bayescheck.check(urn("half > on_red", utility="increasing")).full_record(ranges=True)
    prior = record.ranges.prior | {"black": Range.unknown()}
    chart = range_chart(replace(record, ranges=replace(record.ranges, prior=prior)))
    names = [name for _, name in chart.y.ticks]
    assert "P(black)" not in names and "not worked out" in chart.note
    spans = plot_chart(chart).collections[0].get_segments()
    assert tuple(spans[names.index("P(red)")][:, 0]) == (0, 0.5)


def test_a_search_that_stopped_short_is_not_drawn_at_its_upper_bound():
    distances = [Distance(0, 0, []), Distance(2, 2, []), Distance(2, 2, []), Distance(1, 40, [])]
    random = Power(False, 10, 0, {}, {(1, 1): Fraction(1, 5), (2, 90): Fraction(4, 5)})
    chart = distance_chart(distances, random, Study([], [], ("subject",)))
    assert [name for _, name in chart.x.ticks] == ["0", "1", "2", "unsettled"]
    heights = [[bar.get_height() for bar in bars] for bars in plot_chart(chart).containers]
    assert heights == [[0.25, 0, 0.5, 0.25], [0, 0.2, 0, 0.8]]
    assert "between 1.25 and 11.00" in chart.finding and random.distances == {1: Fraction(1, 5)}


def test_printing_works_on_a_windows_console(hostile, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    print(hostile, bayescheck.check(square_root_of_a_half()), flush=True)
    printed = console.buffer.getvalue().decode("cp1252")
    assert "\\u03b8\\u2081>=\\u03bbOmega-é" in printed and "~0.707107" in printed
