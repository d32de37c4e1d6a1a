"""One adapter for each solver. Float solvers only guide; exact ones decide."""
