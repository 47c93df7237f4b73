"""Changing how a model is fed, and seeing what that does before it is applied."""
