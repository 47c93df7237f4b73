"""Opening files, and the questions that it can raise."""
