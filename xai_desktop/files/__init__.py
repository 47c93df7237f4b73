"""Reading and writing what users have: tables, pictures and models."""
