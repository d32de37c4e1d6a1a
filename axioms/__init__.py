"""Acts, families of comparisons, and the axioms as tests on their graphs."""
