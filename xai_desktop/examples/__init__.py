"""Built-in models and data."""
