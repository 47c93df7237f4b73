"""The cards and charts of the Overview."""
