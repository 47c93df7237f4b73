"""One seeded pool of evaluations for a text or picture, which LIME, Shapley and Anchors share."""
