import runpy
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from scipy import integrate

from bayescheck.report import learning_plots
from representations.learning.diffusion import Diffusion
from representations.learning.finite import Finite
from representations.learning.herding import Herding

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("Agg")
    yield
    pyplot.close("all")


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, argument):
        monkeypatch.setattr(sys, "argv", [name, str(argument)])
        runpy.run_path(str(EXAMPLES / name))
        return capsys.readouterr().out

    return run


def test_plots_draw_the_numbers():
    model = Diffusion(1, 0, 1)
    paths = model.simulate([0, 1, 2], 300, seed=1)
    signal, belief = learning_plots.plot_paths(paths)
    assert len(signal.lines) == 200
    assert np.array_equal(belief.lines[7].get_ydata(), paths.belief[7])
    upper = learning_plots.plot_passage(model.passage(0.2, 0.8, "high")).lines[0]
    assert integrate.trapezoid(*upper.get_data()[::-1]) == pytest.approx(0.8, abs=0.01)
    (line,) = learning_plots.plot_posterior(Finite.coins([0.25, 0.75]), [1, 1], [0.75]).lines
    assert line.get_ydata() == pytest.approx([0.5, 0.75, 0.9])
    queue = Herding(0.7).simulate(5, high=False, seed=1)
    assert learning_plots.plot_herding([queue]).lines[0].get_ydata() == pytest.approx(
        1 - queue.belief
    )


def test_missing_matplotlib_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[plot\]"'):
        learning_plots.plot_herding([])


@pytest.mark.parametrize(
    ("name", "says"), [("diffusion_paths.py", "with σ = 2"), ("learning_paths.py", "chance 2/7")]
)
def test_examples_with_pictures(run_example, tmp_path, name, says):
    assert says in run_example(name, tmp_path / "picture.png")
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")


def test_the_checked_example(run_example):
    lines = run_example("diffusion_checked.py", 3).splitlines()
    verdicts = [line.split(": ")[1].split()[0] for line in lines if ": " in line]
    assert verdicts == ["bayesian", "violated", "bayesian", "bayesian", "violated"]
