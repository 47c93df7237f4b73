"""An open picture model, and what has been painted."""
