"""The charts of many rows. Each draws its result, and knows nothing of the work behind it."""
