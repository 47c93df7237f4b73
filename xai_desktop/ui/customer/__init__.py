"""The Customer tab."""
