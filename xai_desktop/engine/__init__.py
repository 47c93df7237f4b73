"""Numbers only: no Qt and no files."""
