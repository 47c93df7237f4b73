"""A photo or a sentence of the user's own, explained with a ready-made model."""
