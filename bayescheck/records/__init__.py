"""Frozen records of what an analysis found. Renderers read these, and compute nothing."""
