"""Rankers and baselines on frontiers beyond Cobb-Douglas."""

SET = "set"  # the factor that names the set to which a family belongs
