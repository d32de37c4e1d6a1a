"""Questions for a black box: counterexamples, elicitation, and tables for offline subjects."""
