"""Teachers' own lessons: making one, working through it, and counting a class's answers."""
