"""LIME: a simple model fitted near one instance."""
