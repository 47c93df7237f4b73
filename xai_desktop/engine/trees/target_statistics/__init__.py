"""CatBoost's symmetric trees, where a split may read a statistic of several columns at once."""
