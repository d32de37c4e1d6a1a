"""Audit a simulated agent that reads a little too much into good news."""

import bayescheck

PRIOR = {"boom": 0.3, "flat": 0.5, "bust": 0.2}
UTILITY = {"loss": 0.0, "even": 0.6, "gain": 1.0}


def value(act, event):
    weights = {state: PRIOR[state] for state in event}
    if event == {"boom", "flat"}:
        weights["boom"] *= 1.05
    payoff = sum(weights[s] * act[s][x] * UTILITY[x] for s in event for x in UTILITY)
    return payoff / sum(weights.values())


agent = bayescheck.by_value(value)
print(bayescheck.audit_agent(agent, list(PRIOR), list(UTILITY)), end="\n\n")
print(bayescheck.elicit(agent, list(PRIOR), list(UTILITY)))
