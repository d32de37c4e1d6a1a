"""Did they choose as if they were Bayesian?"""
