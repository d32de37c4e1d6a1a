"""Expected utility with Bayes' rule: the verdict, and where a family fails."""
