"""Running a model in a child process, in any Python, over pipes."""
