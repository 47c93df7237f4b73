"""Draws the displays of exhibits."""
