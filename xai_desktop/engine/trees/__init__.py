"""Tree ensembles: readers for each library, one flat format, and the kernels that run on it."""
