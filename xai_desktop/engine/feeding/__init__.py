"""Working out how a model is fed from a table, and checking that it is fed as it was trained."""
