"""Likelihoods, mixtures and statistical tests, on arrays."""
