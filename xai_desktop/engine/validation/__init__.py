"""Judging one model on many rows."""
