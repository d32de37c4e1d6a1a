"""What lies behind a verdict: conflicts, distance, ranges and the simplest example."""
