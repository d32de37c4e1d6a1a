"""When are some well-known updating rules Bayes' rule, and which steps need consequentialism?"""

from sympy import exp, log, symbols

import bayescheck

p, high, low, a, b, c, w = symbols("p high low a b c w")
bayes = p * high / (p * high + (1 - p) * low)
RULES = {
    "Grether": p**a * high**b / (p**a * high**b + (1 - p) ** a * low**b),
    "Grether, in log-odds": 1 / (1 + exp(-c - a * log(p / (1 - p)) - b * log(high / low))),
    "Conservative": w * p + (1 - w) * bayes,
    "Base-rate neglect": high / (high + low),
}
for name, posterior in RULES.items():
    print(f"{name}: {bayescheck.check_rule(posterior, p, [high, low])}\n")

print(bayescheck.derive_theorem(states=3, without="consequentialism"))
