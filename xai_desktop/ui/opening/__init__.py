"""Dialogs for the questions that opening a file can raise."""
