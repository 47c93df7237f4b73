"""Saving what is open, and checking saved work against its model."""
