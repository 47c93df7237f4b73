"""Analyses of a whole model over many rows, and the check of one explanation."""
