"""The Report tab, and the report that is made of its outline."""
