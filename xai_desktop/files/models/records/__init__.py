"""Opening pickles as data."""
