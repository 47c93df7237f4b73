"""What the Overview tab shows, worked out for whatever is open."""
