"""What is open, its edits and undo. No Qt."""
