"""The axioms' names and titles. The three of the updating theorem come first."""

AXIOMS = {
    "constant_act_consistency": "Constant-act consistency",
    "consequentialism": "Consequentialism",
    "dynamic_consistency": "Dynamic consistency",
    "ordering": "Ordering",
    "monotonicity": "Monotonicity",
    "independence": "Independence",
}
