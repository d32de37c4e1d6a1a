"""Utilities and priors that reproduce a family, or proofs that none does."""
