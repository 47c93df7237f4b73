"""The Explain tab's panes."""
