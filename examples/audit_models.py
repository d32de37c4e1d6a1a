"""Search each model for a breach of each axiom, and print the table in docs/models.md."""

from fractions import Fraction

from axioms.registry import AXIOMS, UPDATING_AXIOMS
from bayescheck import find_counterexample
from bayescheck.audit.queries import describe
from representations import models

STATIC = [name for name in AXIOMS if name not in UPDATING_AXIOMS]
COLUMNS = {name: AXIOMS[name] for name in (*STATIC, *UPDATING_AXIOMS)}
COLUMNS["narrow_dynamic_consistency"] = "Its narrow form"

TASTES = {"lose": 0, "draw": "1/2", "win": 1}
PRIOR = {"red": "1/3", "black": "1/3", "yellow": "1/3"}
ELLSBERG = [
    {"red": "1/3", "black": "1/6", "yellow": "1/2"},
    {"red": "1/3", "black": "1/2", "yellow": "1/6"},
]
CELLS = [{"red", "black"}, {"yellow"}]
BY_STATE = {"red": TASTES, "black": TASTES, "yellow": {"lose": 0, "draw": 1, "win": "1/2"}}
URNS = {"A": "2/3", "B": "1/3"}
DRAWS = {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/3", "blue": "2/3"}}


def lower_probability(event):
    return min(sum(Fraction(prior[state]) for state in event) for prior in ELLSBERG)


RECTANGULAR = models.rectangular_maxmin(ELLSBERG, TASTES, CELLS)
# Each row is a model, and the news that it can be told if that is not any event.
ROWS = {
    "Bayesian": (models.bayesian(PRIOR, TASTES), None),
    "Maxmin, prior by prior": (models.maxmin(ELLSBERG, TASTES), None),
    "Maxmin, maximum likelihood": (models.maxmin(ELLSBERG, TASTES, "maximum_likelihood"), None),
    "Rectangular maxmin, told a cell": (RECTANGULAR, CELLS),
    "Rectangular maxmin, told any event": (RECTANGULAR, None),
    "α-maxmin": (models.alpha_maxmin(ELLSBERG, TASTES, "3/4"), None),
    "Choquet, naive Bayes": (models.choquet(PRIOR, lower_probability, TASTES), None),
    "Choquet, Dempster-Shafer": (
        models.choquet(PRIOR, lower_probability, TASTES, "dempster_shafer"),
        None,
    ),
    "Smooth ambiguity": (
        models.smooth_ambiguity(ELLSBERG, TASTES, lambda v: -((1 - v) ** 4)),
        None,
    ),
    "State-dependent utility": (models.state_dependent(PRIOR, BY_STATE), None),
    "Grether": (models.grether(URNS, DRAWS, TASTES, likelihood_power=2), None),
    "Conservative": (models.conservative(PRIOR, TASTES, "1/2"), None),
    "Bayesian who ignores news": (models.ignores_news(models.bayesian(PRIOR, TASTES)), None),
    "Maxmin who ignores news": (models.ignores_news(models.maxmin(ELLSBERG, TASTES)), None),
}


def counterexample(row, axiom, queries=2000):
    model, events = ROWS[row]
    return find_counterexample(model, axiom=axiom, events=events, queries=queries)


def table_line(row, found):
    cells = ["·" if family is None else "**fails**" for family in found.values()]
    return f"| {' | '.join([row, *cells])} |"


def section(row, found):
    axioms_of = {}
    for axiom, family in found.items():
        if family is not None:
            axioms_of.setdefault(describe(family), []).append(COLUMNS[axiom])
    families = [f"{'. '.join(axioms)}:\n{text}" for text, axioms in axioms_of.items()]
    return f"### {row}\n\n```text\n" + "\n\n".join(families) + "\n```" if families else ""


if __name__ == "__main__":
    results = {row: {axiom: counterexample(row, axiom) for axiom in COLUMNS} for row in ROWS}
    print(f"| {' | '.join(['Model', *COLUMNS.values()])} |\n{'|---' * (len(COLUMNS) + 1)}|")
    print(*(table_line(*item) for item in results.items()), sep="\n", end="\n\n")
    print(*filter(None, (section(*item) for item in results.items())), sep="\n\n")
