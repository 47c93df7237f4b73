"""An open text model, and what has been marked."""
