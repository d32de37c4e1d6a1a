"""Exact arithmetic and linear systems. Float solvers only guide; exact ones decide."""
