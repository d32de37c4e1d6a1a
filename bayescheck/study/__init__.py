"""Whole experiments: a design, a table of answers, and a family for each subject."""
