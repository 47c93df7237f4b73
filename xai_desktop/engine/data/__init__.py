"""The user's columns and reference rows, documents and pictures, as the engine holds them."""
