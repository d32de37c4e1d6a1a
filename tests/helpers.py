from pathlib import Path

from click.testing import CliRunner

import bayescheck
from bayescheck.cli import main

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
URN = {
    "states": ["red", "black", "yellow"],
    "outcomes": ["lose", "win"],
    "events": {"not_yellow": ["red", "black"]},
    "lotteries": {
        "half": {"win": "1/2", "lose": "1/2"},
        "third": {"win": "1/3", "lose": "2/3"},
        "three_fifths": {"win": "3/5", "lose": "2/5"},
    },
    "acts": {
        "on_red": ["win", "lose", "lose"],
        "on_black": ["lose", "win", "lose"],
        "red_or_yellow": ["win", "lose", "win"],
        "black_or_yellow": ["lose", "win", "win"],
    },
}
ORDERED_URN = URN | {"assume": {"utility": "increasing"}}


def urn(*comparisons, **assume):
    return bayescheck.from_comparisons(comparisons=comparisons, assume=assume, **URN)


def square_root_of_a_half():
    """P(heads) = u(middle) and P(heads) · u(middle) = 1/2."""
    return bayescheck.from_comparisons(
        ["heads", "tails"],
        [0, 1, 2],
        [([2, 0], "~", 1), ([1, 0], "~", bayescheck.Lottery({0: 0.5, 2: 0.5})), "2 > 1 | heads"],
    )


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def written(family):
    return [str(comparison) for comparison in family]
