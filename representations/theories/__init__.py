"""Theories of choice, each compiled to the one engine."""
