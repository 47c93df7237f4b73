"""Saving, recovering and reopening work."""
