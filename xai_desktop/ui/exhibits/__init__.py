"""The Validate and Compare tabs."""
