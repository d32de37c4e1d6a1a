"""Exact numbers, integer arrays, relations, directed graphs and errors."""
