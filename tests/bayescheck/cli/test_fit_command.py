import json

import pandas as pd
import pytest

import bayescheck
from tests.helpers import run
from tests.updaters import DESIGN_FILE, beliefs, choices

HOSTILE = "=1+$x^$ <b>&_%"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.toml").write_text(DESIGN_FILE)
    for name, make in ("beliefs", beliefs), ("choices", choices):
        table = make([(1, 1)] * 6 + [(0, 1)] * 6, repeats=2)
        table["arm"] = [HOSTILE if each < 6 else "plain" for each in table.subject]
        table.to_csv(f"{name}.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("kind", ["beliefs", "choices"])
def test_every_output_says_the_same_and_keeps_text_as_text(folder, kind):
    saved = {
        "csv": "s.csv",
        "answers": "a.csv",
        "latex": "t.tex",
        "html": "r.html",
        "plot": "p.svg",
    }
    options = [part for option, name in saved.items() for part in (f"--{option}", name)]
    printed = run(
        "fit", "d.toml", f"{kind}.csv", "--compare", "arm", "--types", 2, "--json", *options
    )
    assert printed.exit_code == 0, printed.output
    found = json.loads(printed.output, parse_constant=pytest.fail)
    study = bayescheck.load_study("d.toml", f"{kind}.csv", compare="arm")
    assert found == bayescheck.fit(study, compare="arm", types=2).to_dict()

    subjects = pd.read_csv("s.csv")
    assert subjects.mean_error.tolist() == pytest.approx(
        [s["mean_error"] for s in found["subjects"]]
    )
    assert subjects.arm[0] == f"'{HOSTILE}"
    assert len(pd.read_csv("a.csv")) == found["pooled"]["answers"] == 288
    latex, html = (folder / "t.tex").read_text(), (folder / "r.html").read_text()
    weight = f"{found['pooled']['signal_weight']['estimate']:.3f}"
    assert weight in latex and weight in html
    assert r"\$x\textasciicircum{}\$" in latex and "<b>" not in html
    assert "Weight on the prior" in (folder / "p.svg").read_text()


def test_stars_test_bayes_rule_and_not_zero(folder):
    run("fit", "d.toml", "beliefs.csv", "--types", 0, "--latex", "t.tex")
    rows = {line.split(" &")[0]: line for line in (folder / "t.tex").read_text().splitlines()}
    assert "*" in rows["Prior weight"] and "*" not in rows["Signal weight"]


def test_the_pictures_draw_each_subject_and_the_mean_answers(folder):
    from matplotlib.figure import Figure

    steps = []
    study = bayescheck.load_study("d.toml", "beliefs.csv")
    found = bayescheck.fit(study, types=2, progress=lambda *step: steps.append(step))
    assert steps == [(done, 3) for done in range(4)]
    left, right = Figure().subplots(1, 2)
    means = bayescheck.plot_posteriors(found, left).lines[1].get_ydata()
    table = pd.read_csv("beliefs.csv")
    assert means == pytest.approx(table.groupby(table.prior_odds + table.ratio).probability.mean())
    bayesians, others = bayescheck.plot_weights(found, right).collections[:2]
    frame = found.to_frame()[["prior_weight", "signal_weight"]].to_numpy().tolist()
    assert (bayesians.get_offsets().tolist(), others.get_offsets().tolist()) == (
        frame[:6],
        frame[6:],
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--csv", "beliefs.csv"], "would overwrite"),
        (["--plot", "p.txt"], ".png, .pdf or .svg"),
        (["--types", 13], "at most 12"),
        (["--types", 3, "--by", "arm"], "too many for 2"),
        (["--confidence", 95], "confidence"),
        (["--use", "choices"], "no answers of the kind"),
        (["--compare", "treatment"], "treatment"),
    ],
)
def test_bad_requests_are_refused(folder, options, message):
    printed = run("fit", "d.toml", "beliefs.csv", *options)
    assert printed.exit_code == 2 and message in printed.output
