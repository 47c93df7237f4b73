"""The page that shows and changes how a model is fed, and the ways to it."""
