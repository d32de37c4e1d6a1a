"""A simulated study in which everyone answers the same questions, with slips."""

import json
from pathlib import Path

import numpy as np

STATES, AMOUNTS = list("abcde"), [0, 5, 10, 20]
EVENTS = {"": "abcde", "abc": "abc", "cde": "cde", "bd": "bd"}


def write_study(folder, subjects, questions=20, slips=0.1, seed=0):
    """Each subject is a Bayesian with a prior and utility of their own. Returns the two paths."""
    random = np.random.default_rng(seed)
    prizes = random.integers(len(AMOUNTS), size=(2, questions, len(STATES)))
    news = random.choice(list(EVENTS), questions)
    inside = np.array([[state in EVENTS[name] for state in STATES] for name in news])
    priors = random.dirichlet(np.ones(len(STATES)), subjects)
    utilities = random.random((subjects, len(AMOUNTS))).cumsum(axis=1)
    gaps = (utilities[:, prizes[0]] - utilities[:, prizes[1]]) * inside
    prefers_left = np.einsum("nqs,ns->nq", gaps, priors) > 0
    picks_left = prefers_left ^ (random.random(prefers_left.shape) < slips)

    names = [f"{side}{number}" for side in "fg" for number in range(questions)]
    acts = dict(zip(names, np.take(AMOUNTS, np.vstack(prizes)).tolist(), strict=True))
    events = {name: list(members) for name, members in EVENTS.items() if name}
    design, table = Path(folder, "design.json"), Path(folder, "answers.csv")
    data = {"states": STATES, "outcomes": AMOUNTS, "events": events, "acts": acts}
    design.write_text(json.dumps(data))
    asked = [f"{name},f{q},g{q}" for q, name in enumerate(news)]
    rows = (
        f"{subject},{question},{'left' if pick else 'right'}\n"
        for subject, picks in enumerate(picks_left.tolist(), 1)
        for question, pick in zip(asked, picks, strict=True)
    )
    table.write_text("subject,given,left,right,choice\n" + "".join(rows))
    return design, table
