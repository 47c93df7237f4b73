"""Shapley values: exact where that is possible, with error bars where it is not."""
