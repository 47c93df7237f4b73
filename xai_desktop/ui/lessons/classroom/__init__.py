"""The pages of a teacher's own lesson: making it, working through it, and the class's answers."""
