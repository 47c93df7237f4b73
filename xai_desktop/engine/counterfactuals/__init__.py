"""What would change a prediction. Explain and the loan options share the one `search`."""
