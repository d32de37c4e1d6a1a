"""What a Bayesian comes to believe, in continuous and in discrete time."""
