"""What is shared by all instances of one kind: the model, and the reference data."""
