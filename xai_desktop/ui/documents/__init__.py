"""Letters and reports, on paper and as files."""
