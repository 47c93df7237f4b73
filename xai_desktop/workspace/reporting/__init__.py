"""Working out what the report has pinned."""
