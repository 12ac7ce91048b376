"""The cheapest changes that reverse a decision (Wachter et al. 2017)."""
