"""What is proved in SymPy."""
